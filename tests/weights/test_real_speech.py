"""The real models through the server, with Whisper listening: `script/tools reference; pytest -m weights`.

The models are downloaded into the usual data folder, or into WYOMING_INDIC_TTS_DATA_DIR. The bars tell speech
from noise and from the wrong words. They have not been tried on Indic-Mio or OmniVoice, and say nothing of quality.
"""

import pytest

from tests.support.server import Server, run_command
from tests.support.whisper import letters, share_heard, transcribe
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.cli.options import settings_from

pytestmark = pytest.mark.timeout(2 * 3600)

# Model-labelled.
SENTENCES = {
    "en": [
        "The front door is open.",
        "Please turn off the kitchen light before you leave.",
        "It is going to rain this evening, so bring the washing in.",
    ],
    "hi": [
        "सामने का दरवाज़ा खुला है।",
        "बाहर जाने से पहले रसोई की बत्ती बंद कर दीजिए।",
        "आज शाम बारिश होने वाली है, इसलिए कपड़े अंदर ले आइए।",
    ],
}
# Whisper's Hindi spelling is loose, so Hindi is judged by letters.
BARS = {"en": (str.split, 0.85), "hi": (letters, 0.6)}
SETUPS = {
    "mio-int8": ("mio-female", "--engine=indic-mio"),
    "mio-male": ("mio-male", "--engine=indic-mio"),
    "mio-int4": ("mio-female", "--engine=indic-mio", "--mio-precision=int4"),
    "mio-streaming": ("mio-female", "--engine=indic-mio", "--mio-streaming"),
    "mio-litert": ("mio-female", "--engine=indic-mio", "--mio-backend=litert"),
    "omnivoice": ("omni-female", "--engine=omnivoice"),
}
CASES = [
    *(pytest.param(code, setup, id=f"{code}-{name}") for name, setup in SETUPS.items() for code in SENTENCES),
    # The control: if this fails too, the fault is in the test and not in a model.
    pytest.param("en", ("piper-ljspeech", "--engine=piper"), id="en-piper"),
]


@pytest.mark.parametrize(("language", "setup"), CASES)
def test_whisper_hears_what_was_asked_for(language, setup):
    data_dir, voice = settings_from([]).data_dir, f"{language}-{setup[0]}"
    options = (*setup[1:], f"--voice={voice}", f"--language={language}", "--standby=off", "--cache-size=0")
    downloaded = run_command(data_dir, "download", *options, online=True)
    assert downloaded.returncode == 0, downloaded.stderr[-1000:]
    with Server(data_dir, *options) as server, server.client(timeout=1800) as client:
        replies = [client.say(sentence, voice) for sentence in SENTENCES[language]]
    assert [reply.error for reply in replies if reply.error] == []
    clips = [reply.samples for reply in replies]
    assert all(map(sounds_like_speech, clips))
    units, bar = BARS[language]
    assert share_heard(transcribe(clips, SENTENCES[language], language, "openai/whisper-small"), units) >= bar
