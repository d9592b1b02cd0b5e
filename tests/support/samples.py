"""A WAV file for each language and emotion, for a person to listen to."""

import tomllib
from importlib.resources import files

import soundfile

from tests.support.server import Server, run_command
from wyoming_indic_tts.audio.pcm import SAMPLE_RATE
from wyoming_indic_tts.text.lexicon.emotions import emotions_of

SENTENCES = tomllib.loads(
    files("wyoming_indic_tts.engines.omnivoice").joinpath("design_sentences.toml").read_text()
)


def voices_of(engine, language):
    if engine == "omnivoice":
        return [f"{language}-omni-female"]
    emotions = [f"{language}-mio-female-{emotion}" for emotion in emotions_of(language)]
    return [f"{language}-mio-female", f"{language}-mio-male", *emotions]


def write_samples(data_dir, engine, language, folder, online=True):
    """Return the voices that did not speak, each with its error."""
    voices, failures = voices_of(engine, language), {}
    options = (f"--engine={engine}", f"--language={language}", f"--voice={voices[0]}", "--standby=off")
    downloaded = run_command(data_dir, "download", *options, online=online)
    assert downloaded.returncode == 0, downloaded.stderr[-1000:]
    folder.mkdir(parents=True, exist_ok=True)
    with Server(data_dir, *options, "--no-mio-streaming") as server:
        for voice in voices:
            with server.client(timeout=1800) as client:
                heard = client.say(SENTENCES[language], voice)
            if heard.is_audible:
                soundfile.write(folder / f"{voice}.wav", heard.samples, SAMPLE_RATE)
            else:
                failures[voice] = heard.error
    return failures
