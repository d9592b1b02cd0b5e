"""Results for each engine: its files, its own checks, and a sentence spoken by it."""

import asyncio
from functools import reduce

from ..audio.pcm import from_pcm
from ..audio.speech_check import fault_in
from ..engines.base import CheckResult, Phrase, Provider
from ..errors import PlainError
from ..messages import Message
from ..models import machine
from ..models.download import Download
from ..models.machine import size_in_words
from ..models.requirements import Requirement, unmet, with_needs
from ..speech.announcer import Announcer
from ..speech.workers import messages as m
from ..speech.workers.priority import Priority
from ..speech.workers.process import temporary_worker
from .files import file_results, verify_all

SENTENCES = {
    "hi": "मुख्य दरवाज़ा खुला है, कृपया उसे बंद कर दीजिए।",
    "en": "The front door is open, so please go and close it.",
}


async def examine_engine(provider: Provider, announcer: Announcer, is_serving: bool) -> list[CheckResult]:
    if hint := provider.installation_hint():
        return [CheckResult(provider.title, "absent", hint)]
    needed, optional = with_needs(provider.engine_requirements()), provider.voice_requirements()
    requirements = with_needs([*needed, *(r for r in with_needs(optional) if r.state() != "absent")])
    downloads = [r for r in requirements if isinstance(r, Download)]
    if (needed or optional) and all(d.state_of(file) == "absent" for d in downloads for file in d.files):
        size = sum(download.bytes_to_fetch() for download in downloads)
        detail = Message("doctor.no_voice", "no voice is downloaded")
        if size:
            detail = Message("doctor.not_downloaded", "not downloaded ({size})", size=size_in_words(size))
        return [CheckResult(provider.title, "absent", detail)]

    unreadable = await asyncio.to_thread(verify_all, requirements)
    were_damaged = {r.key for r in requirements if r.state() == "damaged"}
    if were_damaged:
        announcer.cache.forget_engine(provider.name)
    spoken = await _speak(provider, announcer, is_serving)
    own = await _own_checks(provider, announcer, is_serving) if spoken.status != "absent" else []
    files = await asyncio.to_thread(
        list, file_results(requirements, were_damaged, announcer.settings.models_dir)
    )
    results = [*unreadable, *files, *own, spoken]
    if spoken.status == "ok" and (speed := announcer.synthesizer.real_time_factors.get(provider.name)):
        results.append(_speed(provider, speed))
    return results if requirements else [_as_one(provider.title, results)]


async def _speak(provider: Provider, announcer: Announcer, is_serving: bool) -> CheckResult:
    name = Message("doctor.speech", "{engine} speech", engine=provider.title)
    lacking = {
        (speaker, language): unmet(provider.requirements(speaker, language))
        for language in SENTENCES
        for speaker in provider.speakers()
        if language in speaker.languages
    }
    if not lacking:
        return CheckResult(
            name, "absent", Message("doctor.no_test_voice", "not tried: it has no Hindi or English voice")
        )
    speaker, language = min(lacking, key=lambda voice: (_must_download(lacking[voice]), bool(lacking[voice])))
    if _must_download(lacking[speaker, language]):
        if is_serving and any(r.state() == "damaged" for r in lacking[speaker, language]):
            announcer.setup.start(provider, speaker, language)
        return CheckResult(
            name,
            "absent",
            Message("doctor.not_tried", "not tried. {reason}", reason=provider.missing(speaker, language)),
        )
    if shortage := announcer.pool.shortage(provider):
        return CheckResult(
            name, "absent", Message("doctor.not_tried", "not tried. {reason}", reason=shortage)
        )
    try:
        await announcer.setup.provide(provider, speaker, language, may_download=False)
        phrase = Phrase(SENTENCES[language], language, speaker, seed=announcer.settings.seed)
        pcm = await announcer.synthesizer.synthesize(phrase, Priority.PAGE, store=False)
    except PlainError as error:
        return CheckResult(name, "failed", str(error))
    if fault := await asyncio.to_thread(fault_in, from_pcm(pcm)):
        return CheckResult(
            name,
            "failed",
            Message(
                "doctor.not_speech",
                "a test sentence does not sound like speech: {fault}. Choose another engine's voice, and "
                "report it with these results.",
                fault=fault,
            ),
        )
    return CheckResult(
        name, "ok", Message("doctor.like_speech", "a test sentence has the voicing and the rhythm of speech")
    )


def _must_download(lacking: list[Requirement]) -> bool:
    return any(isinstance(requirement, Download) for requirement in lacking)


async def _own_checks(provider: Provider, announcer: Announcer, is_serving: bool) -> list[CheckResult]:
    """They load the model again, in a process of their own."""
    name = Message("doctor.checks", "{engine} checks", engine=provider.title)
    needed = provider.memory_needed()
    if not is_serving:
        await announcer.pool.close()
    elif machine.available_memory() < needed:
        detail = Message(
            "doctor.left_out",
            "left out: they need another {size} of memory beside the running server",
            size=size_in_words(needed),
        )
        return [CheckResult(name, "absent", detail)]
    results: list[m.Result] = []
    try:
        async with temporary_worker(provider, announcer.settings) as worker:
            await worker.run(m.Examine(), results.append)
    except PlainError as error:
        results.append(CheckResult(name, "failed", str(error)))
    return [result for result in results if isinstance(result, CheckResult)]


def _speed(provider: Provider, speed: float) -> CheckResult:
    """Slowness is no fault: the defaults are made for it."""
    name = Message("doctor.speed", "{engine} speed", engine=provider.title)
    if speed < 1:
        detail = Message("doctor.faster", "faster than speech")
    else:
        detail = Message("doctor.slower", "slower than speech, so it suits prepared and repeated messages")
    return CheckResult(
        name, "ok", detail, Message("doctor.speed_figure", "real-time factor {speed:.2f}", speed=speed)
    )


def _as_one(name: str, results: list[CheckResult]) -> CheckResult:
    worst = min((result.status for result in results), key=("failed", "warning", "absent", "ok").index)
    figures = [result.measurement for result in results if result.measurement]
    detail = reduce(_joined, (result.detail for result in results))
    return CheckResult(name, worst, detail, reduce(_joined, figures) if figures else None)


def _joined(first: str, second: str) -> str:
    return Message("doctor.joined", "{first}; {second}", first=first, second=second)
