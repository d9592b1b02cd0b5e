"""Findings about each engine: its files, its own checks, and a sentence spoken by it."""

import asyncio
from dataclasses import replace
from pathlib import Path

from ..audio.pcm import from_pcm
from ..audio.speech_check import LEAST_SPEECH_RANGE_DB, dynamic_range_db
from ..engines.base import CheckResult, Phrase, Provider
from ..errors import PlainError
from ..files import sha256_of
from ..models.files import ModelFile
from ..progress import Progress
from ..settings import Settings
from ..speech.announcer import Announcer
from ..speech.workers import messages as m
from ..speech.workers.priority import Priority
from ..speech.workers.process import temporary_worker

SENTENCES = {
    "hi": "मुख्य दरवाज़ा खुला है, कृपया उसे बंद कर दीजिए।",
    "en": "The front door is open, so please go and close it.",
}


async def examine_engines(
    settings: Settings, progress: Progress
) -> tuple[list[CheckResult], dict[str, float]]:
    """The findings, and the real-time factor of each engine that spoke."""
    settings = replace(settings, local_files_only=True, cache_size=0)
    findings, speeds = [], {}
    async with Announcer(settings, progress) as announcer:
        for provider in {p.name: p for p in (*announcer.providers.values(), *announcer.standbys)}.values():
            files = [await asyncio.to_thread(_file, f, settings.models_dir) for f in provider.model_files()]
            spoken = await _speech(provider, announcer, has_files=all(f.status != "absent" for f in files))
            # The engine's own checks load the model again, and two copies may not fit.
            await announcer.pool.close()
            findings += [*files, *await _own_checks(provider, settings), spoken]
            if speed := announcer.synthesizer.real_time_factors.get(provider.name):
                speeds[provider.name] = speed
                detail = f"real-time factor {speed:.2f}: {'faster' if speed < 1 else 'slower'} than speech"
                findings.append(
                    CheckResult(f"{provider.title} speed", "ok" if speed < 1 else "warning", detail)
                )
    return findings, speeds


def _file(file: ModelFile, models_dir: Path) -> CheckResult:
    name, path = f"{file.repository.name}/{file.name}", file.path(models_dir)
    if not file.is_present(models_dir):
        return CheckResult(name, "absent", "not downloaded")
    try:
        digest = sha256_of(path)
    except OSError as error:
        return CheckResult(name, "failed", f"cannot be read ({error.strerror}). Check its permissions.")
    if file.sha256 and digest != file.sha256:
        return CheckResult(
            name, "warning", f"SHA-256 {digest[:16]}… differs from the pin: delete it to fetch it again"
        )
    return CheckResult(
        name, "ok", f"SHA-256 {digest[:16]}… ({'as pinned' if file.sha256 else 'none is pinned'})"
    )


async def _speech(provider: Provider, announcer: Announcer, has_files: bool) -> CheckResult:
    name = f"{provider.title} speech"
    choices = [
        (s, language) for language in SENTENCES for s in provider.speakers() if language in s.languages
    ]
    if not choices:
        return CheckResult(name, "absent", "not installed")
    speaker, language = next((c for c in choices if provider.missing(*c) is None), choices[0])
    try:
        await announcer.setup.provide(provider, speaker, language)
    except PlainError as error:
        if has_files:
            return CheckResult(name, "failed", str(error))
        return CheckResult(name, "absent", "not tried: run `wyoming-indic-tts download` first")
    try:
        pcm = await announcer.synthesizer.synthesize(
            Phrase(SENTENCES[language], language, speaker, seed=announcer.settings.seed), Priority.PAGE
        )
    except PlainError as error:
        return CheckResult(name, "failed", str(error))
    spread = dynamic_range_db(from_pcm(pcm))
    detail = (
        f"dynamic range {spread:.0f} dB over 20 ms frames (speech has at least {LEAST_SPEECH_RANGE_DB:.0f})"
    )
    if spread < LEAST_SPEECH_RANGE_DB:
        return CheckResult(
            name, "failed", f"{detail}: this is flat noise. Delete its models and download them again."
        )
    return CheckResult(name, "ok", detail)


async def _own_checks(provider: Provider, settings: Settings) -> list[CheckResult]:
    results: list[m.Result] = []
    try:
        async with temporary_worker(provider, settings) as worker:
            await worker.run(m.Examine(), results.append)
    except PlainError as error:
        results.append(CheckResult(f"{provider.title} checks", "failed", str(error)))
    return [result for result in results if isinstance(result, CheckResult)]
