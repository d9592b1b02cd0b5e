"""The page's routes for voices, sounds and pronunciations, on a real server with the scripted engine."""

import json
import urllib.error
import urllib.request

import numpy as np
import pytest

from tests.support.scripted import ScriptedServer
from tests.support.server import wait_for
from tests.voices.folders import files_in
from tests.voices.recordings import WORDS, as_wav, recording
from wyoming_indic_tts.audio.pcm import SAMPLE_RATE

BOUNDARY = "a-line-that-no-test-recording-holds"
DINNER, DOOR = "Dinner is ready now.", "Someone is at the door."
RINGING = '<audio src="Gong.wav"/> The lift is here.'


class Page(ScriptedServer):
    def __init__(self, data_dir):
        super().__init__(
            data_dir, "--web-uri", "http://127.0.0.1:0", "--voice", "en-mio-asha", "--language", "en"
        )

    def __call__(self, route, **fields):
        return json.loads(self.call_page(f"api/{route}", **fields))

    def upload(self, route, audio, **fields):
        start = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
        head = "".join(f'{start}"{name}"\r\n\r\n{value}\r\n' for name, value in fields.items())
        body = (
            f'{head}{start}"audio"; filename="a"\r\n\r\n'.encode()
            + audio
            + f"\r\n--{BOUNDARY}--\r\n".encode()
        )
        url = self.wait_for_log(r"The page is at (\S+),")[1] + f"api/{route}"
        headers = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
        with urllib.request.urlopen(urllib.request.Request(url, body, headers)) as reply:
            return json.load(reply)

    def record(self, name, accent="hi", **fields):
        return self.upload(
            "voices/recorded", recording(accent), name=name, language="en", consent="true", **fields
        )

    def prepare(self, text, voice):
        made = self("announcements/prepare", text=text, voice=voice)["id"]
        wait_for(
            lambda: (
                (made, "ready")
                in [(row["id"], row["state"]) for row in self("announcements")["announcements"]]
            )
        )

    def effects(self, action, **fields):
        return {
            each["code"]: each["items"]
            for each in self("voices/dependents", action=action, **fields)["effects"]
        }

    def own(self, name, kind="voices"):
        return next((each for each in self("voices")[kind] if each["name"] == name), None)

    def speech_files(self):
        return {
            path
            for pattern in ("cache/*.pcm", "prepared/audio/*.wav")
            for path in self.data_dir.glob(pattern)
        }


def refusal(call, *arguments, **fields):
    with pytest.raises(urllib.error.HTTPError) as error:
        call(*arguments, **fields)
    return error.value.code, json.load(error.value)["error"]["logged"]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with Page(tmp_path_factory.mktemp("data")) as page:
        yield page
    assert "Traceback" not in page.log


@pytest.mark.heavy
def test_a_voice_from_trial_to_delete(tmp_path):
    with Page(tmp_path) as page:
        page.record("Asha", transcript=WORDS, rate=0.9)
        page.prepare(DINNER, "en-mio-asha-happy")
        page.prepare(DOOR, "hi-omni-asha")
        page("voices/preset", name="Quiet", like="omni-asha", volume=-12)
        old = page.say("Good morning.").pcm
        trial = page.record("Asha", "hi+f3", trial="true")
        assert (trial["replaces"], trial["rate"], trial["speakers"][0]["id"]) == (
            True,
            0.9,
            "en-mio-asha~trial",
        )
        assert refusal(page.record, "Asha", trial="true")[0] == 409
        tried = page.say("Good morning.", "en-mio-asha~trial").pcm
        assert page.say("Good morning.").pcm == old != tried
    with Page(tmp_path) as page:
        assert page.say("Good morning.").pcm == old and page.own("Asha")["isDefault"]
        assert page.effects("keep", name="Asha", trialId=trial["trialId"]) == {
            "recording_deleted": [],
            "speakers_lost": ["en-omni-asha"],
            "default_changed": ["en-mio-asha"],
            "announcements_renewed": [DINNER],
            "announcements_stranded": [DOOR],
            "presets_stranded": ["Quiet"],
        }
        cached = page.cached()
        assert "changed elsewhere" in refusal(page, "voices/keep", name="Asha", trialId="another")[1]
        page("voices/keep", name="Asha", trialId=trial["trialId"])
        assert cached and not any(path.exists() for path in cached)
        assert page.say("Good morning.").pcm == tried and page("voices")["trials"] == []

        assert page.effects("adjust", name="Asha", transcript="New words") == {}
        assert len(page("voices/adjust", name="Asha", transcript="New words")["speakers"]) == 2
        assert page.own("Asha")["transcript"] == "New words" and page.own("Quiet")["speakers"]

        effects = page.effects("delete", name="Asha")
        assert set(effects["announcements_deleted"]) == {DINNER, DOOR} and effects["default_lost"] == [
            "en-mio-asha"
        ]
        page("voices/remove", name="Asha")
        wait_for(lambda: not page.speech_files(), page.speech_files)
        assert files_in(tmp_path / "voices") == ["quiet/voice.json"]
        assert page.say("Good morning.").is_audible and page.own("Quiet")["needsSpeaker"]
        quiet = page("voices/adjust", name="Quiet", like="mio-male")
        assert (quiet["needsSpeaker"], quiet["like"], quiet["volume"]) == (False, "mio-male", -12)


@pytest.mark.heavy
def test_a_delete_leaves_the_speech_of_every_other_voice(page):
    for name in ("Ravi", "Ravi Kumar"):
        page.record(name)
    for voice in ("en-mio-ravi_kumar", "en-mio-male"):
        page.prepare(DINNER, voice)
    others = page.speech_files()
    page.prepare(DINNER, "en-mio-ravi")
    page("voices/preset", name="Slow", like="mio-male", rate=0.8)
    assert page.effects("delete", name="Slow") == {"speakers_lost": ["hi-mio-slow"]}
    for name in ("Slow", "Ravi"):
        page("voices/remove", name=name)
    assert others and all(path.exists() for path in others)
    assert refusal(page, "voices/remove", name="Ravi")[0] == 400


def test_a_damaged_voice_is_listed_without_a_path_and_can_be_deleted(page):
    page.record("Mina")
    page.prepare(DOOR, "en-mio-mina")
    (page.data_dir / "voices/mina/voice.json").write_bytes(b"\xff\xff")
    (damaged,) = wait_for(lambda: page("voices")["damaged"])
    assert (damaged["folder"], damaged["code"]) == ("mina", "damaged") and "/" not in damaged["detail"]["en"]
    assert refusal(page.record, "Mina")[0] == 409
    (page.data_dir / "voices/mina/notes.txt").touch()
    trial = page.record("Mina", trial="true")
    assert page.effects("keep", name="Mina", trialId=trial["trialId"])["files_deleted"] == ["voice.json"]
    assert page.effects("delete", folder="mina")["announcements_deleted"] == [DOOR]
    page("voices/remove", folder="mina")
    assert not page("voices")["damaged"] and not (page.data_dir / "voices/mina").exists()


def test_a_preset_plays_its_sound_and_then_its_speakers_audio_at_its_own_pace_and_volume(page):
    gong = np.sin(2 * np.pi * 700 * np.arange(SAMPLE_RATE) / SAMPLE_RATE) / 2
    assert (
        "No sound is called" in refusal(page, "voices/preset", name="Gate", like="mio-male", chime="gong")[1]
    )
    page.upload("sounds/add", as_wav(gong), name="Gong")
    assert refusal(page.upload, "sounds/add", as_wav(gong), name="doorbell")[0] == 409
    page("voices/preset", name="Gate", like="mio-male", rate=0.5, volume=-12, chime="gong")
    assert page("sounds")["sounds"][-1] == {
        "name": "Gong",
        "builtIn": False,
        "overrides": False,
        "seconds": pytest.approx(1, abs=0.01),
        "problem": None,
    }
    page("voices/preset", name="Back", like="mio-male", chime="gong", trial="true")
    for text in (RINGING, f"<chime/> {DOOR}"):
        page.prepare(text, "en-mio-female")
    users = page("sounds/dependents", name="gong")
    assert users == {"presets": ["Gate"], "trials": ["Back"], "announcements": [RINGING]}
    assert page.call_page("api/sounds/audio", name="gong").startswith(b"RIFF")
    assert "en-mio-gate" in json.dumps(page.describe(), default=vars)

    plain = page.begin_test().wait_until_cached(page.say("The shop is open.", "en-mio-male"))
    heard = page.say("The shop is open.", "en-mio-gate")
    assert np.argmax(np.abs(np.fft.rfft(heard.samples[:SAMPLE_RATE]))) == 700
    assert page.texts().count("The shop is open.") == 1
    page("sounds/remove", name="Gong")
    heard = page.say("The shop is open.", "en-mio-gate")
    assert 1.5 < heard.seconds / plain.seconds <= 2  # the closing silence is not stretched
    assert np.abs(heard.samples).max() == pytest.approx(np.abs(plain.samples).max() / 4, rel=0.2)


def test_a_sound_that_cannot_be_played_says_why(page):
    (page.data_dir / "sounds").mkdir(exist_ok=True)
    (page.data_dir / "sounds/horn.mp3").write_text("not audio")
    assert "no sound that can be read" in refusal(page, "sounds/audio", name="horn")[1]
    assert (
        "no sound that can be read"
        in refusal(page, "voices/preset", name="Car", like="mio-male", chime="horn")[1]
    )
    page("sounds/remove", name="horn")


def test_one_pronunciation_is_changed_on_the_server(page):
    file = page.data_dir / "pronunciations.txt"
    file.write_text("spoken,written,language\nमी,Mi,\nfaulty\n")
    assert page("pronunciations/add", written="Rao", spoken="रओ", language="")["replaced"] is None
    assert page("pronunciations/add", written="Rao", spoken="राव")["replaced"] == "रओ"
    assert refusal(page, "pronunciations/add", written="Rao", spoken="", language="ml")[0] == 400
    listed = page("pronunciations/remove", written="mi", language=None)
    assert listed["entries"] == [{"written": "Rao", "spoken": "राव", "language": None, "except": []}]
    assert [each["logged"].startswith("Line 2: “faulty”") for each in listed["faultyLines"]] == [True]

    file.write_bytes(file.read_bytes() + b"\xff")
    damaged = page("pronunciations")
    assert damaged["usingLastGood"] and damaged["entries"] == listed["entries"]
    assert not page("pronunciations", source=listed["source"], basedOn=damaged["source"])["problem"]
