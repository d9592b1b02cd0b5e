import asyncio
import shutil

from tests.support.scripted import ScriptedServer, scripted_environment
from tests.support.scripted_engine import ScriptedMio
from tests.support.server import run_command, wait_for
from tests.voices.recordings import recording
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech import announcer as announcer_module
from wyoming_indic_tts.speech.announcer import Announcer

DINNER, DOOR = "Attention please. Dinner is at 8 PM", "Attention please. Someone is at the door"


def prepare(data_dir, *lines, options=()):
    (data_dir / "list.txt").write_text("\n".join(lines))
    return run_command(data_dir, "prepare", data_dir / "list.txt", *options, env=scripted_environment())


def test_prepare_beside_a_server_then_no_model_and_no_cache_are_needed(tmp_path):
    with ScriptedServer(tmp_path, "--cache-size", "0") as server:
        done = prepare(tmp_path, DINNER, "...", DOOR, options=("--cache-size", "0"))
        assert done.returncode == 1 and "Prepared 2 of 3" in done.stdout and "nothing to say" in done.stderr
        (tmp_path / "models-are-absent").touch()
        server.begin_test()
        for text in (DINNER, DOOR):
            assert server.stream(text).is_audible
            server.wait_for_new_log(f"Spoke {len(text)} characters as en-mio-female: .* 2 of 2")
        assert server.texts() == [] and not server.cached()
        done = prepare(tmp_path, "Not the standby")
        assert done.returncode == 1 and "refused the download" in done.stderr


def test_a_changed_setting_or_damaged_audio_is_rendered_again_when_idle(tmp_path):
    prepare(tmp_path, DINNER)
    before = set(tmp_path.glob("prepared/audio/*.wav"))
    with ScriptedServer(tmp_path, "--seed", "5", "--cache-size", "0") as server:
        server.wait_for_log("Rendered prepared announcement .* again")
        after = set(tmp_path.glob("prepared/audio/*.wav"))
        assert len(after) == 2 and not after & before
        heard = server.say(DINNER)
        server.wait_for_log("cache hits 2 of 2")
    min(after).write_bytes(min(after).read_bytes()[:5000])
    with ScriptedServer(tmp_path, "--seed", "5", "--cache-size", "0") as server:
        server.wait_for_log("Rendered prepared announcement .* again")
        assert server.say(DINNER).pcm == heard.pcm
        server.wait_for_log("cache hits 2 of 2")


def test_a_voice_replaced_beside_a_server_has_its_announcements_rendered_again(tmp_path):
    def record(accent):
        (tmp_path / "clip.wav").write_bytes(recording(accent))
        adding = ("voices", "add", "Caretaker", "--language", "en", "--audio", tmp_path / "clip.wav")
        assert run_command(tmp_path, *adding, env=scripted_environment()).returncode == 0

    voice = "en-mio-caretaker"
    record("hi")
    prepare(tmp_path, DOOR, options=("--voice", voice))
    # Damage is mended at the first review, so the next is due only because of the voice.
    min(tmp_path.glob("prepared/audio/*.wav")).unlink()
    with ScriptedServer(tmp_path, "--cache-size", "0") as server:
        server.wait_for_log("Rendered prepared announcement .* again")
        before = server.say(DOOR, voice)
        server.begin_test()
        record("ta")
        server.wait_for_new_log("Rendered prepared announcement .* again")
        rendered, after = server.texts(), server.say(DOOR, voice)
        assert after.is_audible and after.pcm != before.pcm and server.texts() == rendered


def test_idle_work_gives_way_to_a_request(tmp_path):
    (tmp_path / "gate-is-open").touch()
    prepare(tmp_path, "Long gate")
    (tmp_path / "gate-is-open").unlink()
    (tmp_path / "journal").unlink()
    with ScriptedServer(tmp_path, "--seed", "5") as server:
        server.wait_for_engine("Long gate")
        assert server.say("Doorbell").is_audible and "Long gate" not in server.texts("end")
        server.open_gate()
        server.wait_for_log("Rendered prepared announcement .* again")


def test_a_new_take_belongs_to_its_announcement_and_outlasts_preparing_again(tmp_path, monkeypatch):
    for name, value in scripted_environment().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(announcer_module, "provider_for", lambda name, settings: ScriptedMio(settings))

    async def retake_dinner():
        async with Announcer(Settings(tmp_path, engines=("indic-mio",), standby="off")) as announcer:
            await announcer.retake(next(a.id for a in announcer.prepared.announcements() if a.text == DINNER))

    prepare(tmp_path, DINNER, DOOR)
    with ScriptedServer(tmp_path) as server:
        dinner, door = server.stream(DINNER).pcm, server.stream(DOOR).pcm
        wait_for(lambda: (tmp_path / "built/home-assistant.json").exists())
        asyncio.run(retake_dinner())
        server.wait_for_log("take of .* changed.*tts.clear_cache")
        retaken = server.stream(DINNER).pcm
        assert retaken != dinner and server.stream(DOOR).pcm == door
        prepare(tmp_path, DINNER, DOOR)
        shutil.rmtree(tmp_path / "cache")
        assert server.stream(DINNER).pcm == retaken
