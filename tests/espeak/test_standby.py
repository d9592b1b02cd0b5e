"""eSpeak NG is the last resort, so it must say something for every text in every language."""

import os
import random
import shutil
import subprocess
from threading import Event

import numpy as np
import pytest

from tests.support.server import Server
from wyoming_indic_tts.audio.pcm import SAMPLE_RATE
from wyoming_indic_tts.audio.speech_check import fault_in, is_silent
from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.engines.espeak import engine
from wyoming_indic_tts.engines.espeak.provider import EspeakProvider
from wyoming_indic_tts.engines.espeak.reading import reading
from wyoming_indic_tts.engines.espeak.transliteration import in_devanagari
from wyoming_indic_tts.engines.omnivoice.design import SENTENCES
from wyoming_indic_tts.errors import EngineError
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.text.lexicon.languages import LANGUAGES

PROGRAM = shutil.which("espeak-ng")


def say(text, language):
    provider = EspeakProvider(Settings())
    (speaker,) = provider.speakers()
    assert language in speaker.languages
    return np.concatenate(list(provider.load().speak(Phrase(text, language, speaker), Event())))


def phonemes(text, language):
    voice, text = reading(text, language)
    return subprocess.check_output(
        [PROGRAM, "-v", voice, "-q", "-x", "-b", "1"], input=text.encode()
    ).decode()


@pytest.fixture
def replace_program(tmp_path, monkeypatch):
    def replace_program(script):
        (tmp_path / "espeak-ng").write_text(f"#!/bin/bash\n{script}\n")
        (tmp_path / "espeak-ng").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    return replace_program


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_is_read_as_words_and_passes_the_speech_check(language):
    sentence = SENTENCES[language]
    audio = say(sentence, language)
    assert fault_in(audio) is None
    # Spelling letters out, or naming vowel signs, takes several times as long.
    assert 0.04 < len(audio) / SAMPLE_RATE / len(sentence) < 0.12
    assert len(phonemes(sentence, language).split()) == len(sentence.split())


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("ᱥᱟᱱᱛᱟᱲᱤ", "सान्ताड़ि"),
        ("ᱡᱚᱦᱟᱨ᱾", "जॉहार्।"),
        ("ᱟᱹᱰᱤ ᱵᱷᱟᱜᱮ ᱒᱕", "अडि भागे 25"),
        ("ꯃꯤꯇꯩꯂꯣꯟ", "मितैलोन्"),
        ("ꯑꯩꯅ ꯑꯣꯏꯔꯦ꯫ Wi-Fi ꯲꯵", "ऐना ओइरे। Wi-Fi 25"),
    ],
)
def test_transliteration(written, read):
    assert in_devanagari(written) == read


def test_no_letter_of_the_two_scripts_is_left():
    blocks = [*range(0x1C50, 0x1C80), *range(0xAAE0, 0xAAF7), *range(0xABC0, 0xABEE), *range(0xABF0, 0xABFA)]
    assert max(in_devanagari("".join(map(chr, blocks)))) < "\u0980"


@pytest.mark.parametrize(
    ("text", "language", "voice"),
    [
        ("کٲشُر چھےٚ تہٕ کۄکُر ژۆر پٮ۪ٹھ بیٛاکھ کٔرۍ مؠون", "ks", "ur"),
        ("كتاب هے", "ur", "ur"),
        ("कॉशुर छॖ ॳछ", "ks", "hi"),
        ("ॻाल्हि ॿारु ॾह", "sd", "hi"),
        ("कʼन्नै", "doi", "hi"),
        ("ॲप", "mr", "mr"),
        ("মৈতৈলোন", "mni", "bn"),
        ("ᱡᱚᱦᱟᱨ ꯈꯨꯔꯨꯝꯖꯔꯤ", "ta", "hi"),
        ("Hello", "sat", "en-gb"),
        ("Hello", "hi", "hi"),
        ("5", "mni", "hi"),
    ],
)
def test_each_script_gets_a_voice_that_spells_none_of_it(text, language, voice):
    assert reading(text, language)[0] == voice
    assert len(phonemes(text, language).split()) == len(text.split())


@pytest.mark.parametrize("language", ["en", "hi"])
@pytest.mark.parametrize("unit", ["A.", "ए.", "क.", "é.", "பி.", "क. ", "A.क."])
def test_sixty_dotted_letters_are_said_without_a_crash(unit, language):
    voice, text = reading(unit * 60, language)
    assert subprocess.run([PROGRAM, "-v", voice, "-q"], input=text.encode()).returncode == 0
    assert len(say(unit * 60, language)) > 5 * SAMPLE_RATE


def test_text_cannot_be_a_command_or_cut_the_rest_off():
    plain = say("one 99S two three", "en")
    np.testing.assert_array_equal(say("one\x0199S two\0three", "en"), plain)
    assert reading("[[h@loU]]", "en")[1].count("[") == 0


def test_any_mixture_of_letters_is_said():
    draw = random.Random(0)
    letters = [
        c
        for c in map(chr, [*range(0x600, 0xD80), *range(0x1C50, 0x1C80), *range(0xABC0, 0xABFA)])
        if c.isalpha()
    ]
    for language in LANGUAGES:
        text = "".join(draw.choice([*draw.sample(letters, 3), ".", " ", "-"]) for _ in range(16))
        assert not is_silent(say(text, language)), (language, text)


@pytest.mark.parametrize(
    ("text", "language"), [("ᱹᱻ", "sat"), ("ઽ", "gu"), ("\u0870" * 50, "ur"), ("ᆚ", "en")]
)
def test_letters_that_have_no_sound_are_named(text, language):
    audio = say(text, language)
    assert not is_silent(audio) and len(audio) < 15 * SAMPLE_RATE


def test_a_text_that_crashes_it_is_said_in_parts(replace_program, tmp_path):
    replace_program(
        f'text=$(cat); [ ${{#text}} -gt 12 ] && kill -ABRT $$; echo "$text" | tee -a {tmp_path}/said | {PROGRAM} "$@"'
    )
    assert not is_silent(say("the front door is open again", "en"))
    assert (tmp_path / "said").read_text().split() == ["the", "front", "door", "is", "open", "again"]


def test_a_program_that_always_fails_is_an_error_with_a_remedy(replace_program):
    for script in ("exit 1", "kill -ABRT $$"):
        replace_program(script)
        with pytest.raises(EngineError, match="Install it again"):
            say("Hello there", "en")


def test_one_slow_start_is_not_remembered_as_not_installed(replace_program, monkeypatch):
    provider = EspeakProvider(Settings())
    with monkeypatch.context() as slow:
        slow.setattr(engine, "TIMEOUT_SECONDS", 0.05)
        replace_program("exec sleep 9")
        assert set(provider.speakers()[0].languages) == set(LANGUAGES)
        assert "did not answer" in next(provider.examine()).detail
    replace_program(f'exec {PROGRAM} "$@"')
    assert next(provider.examine()).status == "ok"
    assert not is_silent(say("Hello", "en"))


@pytest.mark.heavy
def test_no_sentence_fails_a_message_that_the_standby_says(tmp_path):
    start = "दरवाज़ा खुला है।"
    with Server(tmp_path, "--engine", "indic-mio", "--standby", "espeak") as server:
        alone = server.say(start, "hi-mio-female").seconds
        for rest in (SENTENCES["sat"], SENTENCES["mni"], "A." * 60, "A. " * 60, "ᱹᱻ", "你好 ཀཁ"):
            heard = server.say(f"{start} {rest}", "hi-mio-female")
            assert not heard.error and heard.seconds > alone, rest
