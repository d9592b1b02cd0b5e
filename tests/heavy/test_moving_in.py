"""Automations written for Home Assistant Cloud and for wyoming-piper, with only the entity changed."""

import numpy as np
import pytest
import yaml

from tests.support.home_assistant import home_assistant  # noqa: F401
from tests.support.scripted import ScriptedServer

HINDI, ENGLISH = "दरवाज़े पर कोई है।", "Someone is at the door."
SPEAK = """
- action: tts.speak
  target:
    entity_id: {entity}
  data:
    media_player_entity_id: media_player.kitchen
    message: {message}
    {rest}
"""
PLAY_MEDIA = """
- action: media_player.play_media
  target:
    entity_id: media_player.kitchen
  data:
    media_content_type: music
    media_content_id: media-source://tts/{entity}?message={message}&{rest}
"""


def speak(language, options=None):
    return SPEAK.replace("{rest}", f"language: {language}\n    options: {{{{{options or ''}}}}}")


@pytest.fixture(scope="module")
def home(home_assistant, tmp_path_factory):  # noqa: F811
    server = ScriptedServer(
        tmp_path_factory.mktemp("data"), SCRIPTED_ALL_LANGUAGES="1", WYOMING_INDIC_TTS_VOICE=""
    )
    with server, home_assistant.connected(server.port) as entity:
        yield home_assistant, server, entity


@pytest.mark.parametrize(
    ("automation", "message", "voices"),
    [
        # Written for Cloud.
        (speak("hi-IN", "voice: SwaraNeural"), HINDI, "hi-mio-female"),
        (speak("hi-IN", "voice: MadhurNeural"), HINDI, "hi-mio-male"),
        (speak("hi-IN", "voice: SwaraNeural||cheerful"), HINDI, "hi-mio-female-happy"),
        (speak("hi-IN"), HINDI, "hi-mio-female"),
        (speak("mr-IN"), "दारावर कोणीतरी आले आहे.", "mr-mio-female"),
        (speak("ta-IN", "voice: ValluvarNeural"), "வாசலில் யாரோ இருக்கிறார்.", "ta-mio-male"),
        (speak("ne-NP", "voice: HemkalaNeural"), "ढोकामा कोही छ।", "ne-mio-female"),
        (speak("en-IN", "voice: PrabhatNeural"), ENGLISH, "en-mio-male"),
        (speak("en-US", "voice: JennyNeural"), ENGLISH, "en-mio-female"),
        (speak("en-GB"), ENGLISH, "en-mio-female"),
        (PLAY_MEDIA.replace("{rest}", "language=hi-IN&voice=MadhurNeural"), HINDI, "hi-mio-male"),
        # Written for wyoming-piper. Piper's own voices are not downloaded here, so the standby says them.
        (speak("hi_IN", "voice: hi_IN-priyamvada-medium"), HINDI, "hi-mio-female hi-espeak"),
        (speak("hi_IN"), HINDI, "hi-mio-female"),
        (speak("en_US", "voice: en_US-lessac-medium"), ENGLISH, "en-mio-female en-espeak"),
        (speak("en_GB", "voice: en_GB-vctk-medium, speaker: p239"), ENGLISH, "en-mio-female"),
        (SPEAK.replace("{rest}", "options: {{voice: en_US-amy-low}}"), ENGLISH, "en-mio-female"),
        (SPEAK.replace("{rest}", "cache: false"), HINDI, "hi-mio-female"),
    ],
    ids=lambda value: " ".join(value.split()[-4:]),
)
def test_an_automation_speaks_in_the_voice_that_answers_for_its_own(home, automation, message, voices):
    core, server, entity = home
    core.call("begin_actions", actions=yaml.safe_load(automation.format(entity=entity, message=message)))
    clip = core.finish().assert_audible()
    assert clip.format[1] == 24000
    assert max(likeness(clip.samples, server.say(message, each).samples) for each in voices.split()) > 0.9


def likeness(played, said):
    """Near 1 if the MP3 holds `said`, whose pitch differs for each text, speaker and emotion."""
    size = len(played) + len(said)
    overlaps = np.fft.irfft(np.fft.rfft(played, size) * np.conj(np.fft.rfft(said, size)), size)
    return overlaps.max() / np.sqrt((played @ played) * (said @ said))
