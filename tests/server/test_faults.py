import signal

import psutil
import pytest

from tests.support.scripted import ScriptedServer
from tests.support.server import has_ended, wait_for


@pytest.mark.parametrize(
    ("cue", "reason"),
    [
        ("crash", "crashed"),
        pytest.param("freeze", "hung", marks=pytest.mark.heavy),
        ("poison", "not a number"),
        ("hush", "only silence"),
        ("bug", "failed unexpectedly"),
    ],
)
def test_the_standby_says_what_is_left_and_nothing_of_it_is_cached(server, cue, reason):
    opening, rest = f"Opening for {cue[::-1]}.", f"Now {cue}. And the end."
    own = server.wait_until_cached(server.say(opening))
    by_espeak = server.wait_until_cached(server.say(rest, "en-espeak"), phrases=2)
    assert server.say(opening).pcm == own.pcm
    before = server.cached()
    heard = server.say(f"{opening} {rest}")
    assert heard.pcm == own.pcm[:-14400] + bytes(12000) + by_espeak.pcm
    server.wait_for_new_log(rf"standby \(eSpeak NG\) speaks in place of en-mio-female: .*{reason}")
    # The voice itself may have made the last sentence ahead.
    assert not any(entry.read_bytes()[100:] in heard.pcm for entry in server.cached() - before)
    server.say(f"Recovered from {cue[::-1]}")
    assert f"Recovered from {cue[::-1]}" in server.texts("end")


def test_a_worker_killed_in_mid_sentence_is_replaced(server):
    with server.client() as client:
        client.ask_in_stream("Killed gate. Rest of it.")
        server.wait_for_engine("Killed gate.")
        psutil.Process(server.journal()[0]["pid"]).kill()
        assert client.listen("synthesize-stopped").is_audible
    server.wait_for_new_log("standby .* was killed")
    server.wait_for_new_log("tts.clear_cache")
    server.say("A new worker")
    assert server.journal()[-1]["pid"] != server.journal()[0]["pid"]


@pytest.mark.heavy
def test_without_a_standby_a_failure_is_an_error_and_a_busy_loop_is_a_hang(tmp_path):
    with ScriptedServer(
        tmp_path, "--standby", "off", limits={"speech.workers.process.SPEECHLESS_SECONDS": 4}
    ) as server:
        server.wait_until_ready(text="Fine so far.")
        heard = server.stream("Fine so far. Then spin.")
        assert heard.types == ["audio-start", "audio-chunk", "error"] and "hung" in heard.error
        assert "KeyError" not in server.say("A bug").error
        assert server.say("Fine again").is_audible


@pytest.mark.heavy
def test_absent_models_mean_the_standby_then_retries_then_advice_even_across_a_restart(tmp_path):
    (tmp_path / "models-are-absent").touch()
    limits = {"speech.voice_setup.FIRST_RETRY_SECONDS": 0.1, "speech.voice_setup.REST_FACTOR": 0}
    with ScriptedServer(tmp_path, limits=limits) as server:
        server.wait_for_log("The hub refused the download. Trying again")
        assert server.describe()["voices"]
        assert server.say("Too early").is_audible
        server.wait_for_log("standby .* The hub refused")
        assert server.say("दरवाजा खुजल अछि", "mai-mio-female").is_audible
        wait_for(lambda: len((tmp_path / "tries").read_text().split()) >= 3)
        assert not server.cached() and "clear_cache" not in server.log
        assert server.log.count("Trying again") == 1
    (tmp_path / "hub-is-up").touch()
    with ScriptedServer(tmp_path, limits=limits) as server:
        server.wait_for_log(r"\(the standby spoke\). Run its tts.clear_cache")
        wait_for(lambda: len(server.texts("end")) == 2)
        server.say("Too early")
        assert server.texts("end") == ["Too early", "दरवाजा खुजल अछि"]
    (tmp_path / "models-are-absent").touch()
    (tmp_path / "hub-is-up").unlink()
    with ScriptedServer(tmp_path, limits=limits | {"speech.voice_setup.REST_FACTOR": 1e6}) as server:
        server.say("Too early")
        server.wait_for_log("as en-mio-female: .* cache hits 1 of 1")
        server.wait_for_log(r"Trying again in \d{4,} s")


def test_an_engine_that_does_not_fit_replaces_the_other(server):
    server.say("Both fit in memory", "en-omni-female")
    server.say("Both fit in memory")
    assert server.workers("indic-mio") and server.workers("omnivoice")
    (server.data_dir / "memory-is-short").touch()
    try:
        (worker,) = server.workers("omnivoice")
        worker.kill()
        wait_for(lambda: not worker.is_running())
        server.say("Only one fits now", "en-omni-female")
        assert "Only one fits now" in server.texts("end") and not server.workers("indic-mio")
    finally:
        (server.data_dir / "memory-is-short").unlink()


@pytest.mark.heavy
def test_an_engine_unloaded_for_the_designing_of_a_voice_is_not_warmed_up_beside_it(server):
    server.say("Loaded before the design")
    switches = [server.data_dir / name for name in ("memory-is-short", "omni-is-undesigned")]
    for worker in server.workers("omnivoice"):
        worker.kill()
        wait_for(lambda worker=worker: not worker.is_running())
    try:
        for switch in switches:
            switch.touch()
        assert server.say("The standby says this one", "en-omni-male").is_audible
        wait_for(lambda: server.workers("omnivoice"))
        server.wait_for_rounds(3)
        assert not server.workers("indic-mio")
    finally:
        for switch in switches:
            switch.unlink()
    server.wait_for_new_log("tts.clear_cache")


@pytest.mark.heavy
def test_a_bug_outside_the_worker_also_goes_to_the_standby(tmp_path):
    (tmp_path / "omni-is-buggy").touch()
    with ScriptedServer(tmp_path) as server:
        assert server.say("Not lost to a bug", "en-omni-female").is_audible
        server.wait_for_log("standby .* failed unexpectedly")


@pytest.mark.heavy
def test_a_disk_that_cannot_be_written_costs_the_cache_and_not_the_speech(tmp_path):
    # A file in the folder's place fails for root too, as a read-only mode would not.
    for name in ("cache", "built"):
        (tmp_path / name).touch()
    with ScriptedServer(tmp_path) as server:
        assert server.say("One. Two.").is_audible and server.say("Three.").is_audible
    assert server.log.count("Speech is not being cached") == 1 and server.stood_in() == []


@pytest.mark.heavy
def test_sigterm_ends_open_requests_with_an_error_and_leaves_no_process(tmp_path):
    with (
        ScriptedServer(tmp_path) as server,
        server.client() as busy,
        server.client() as unfinished,
        server.client() as idle,
    ):
        unfinished.send("synthesize-start")
        busy.ask_in_stream("Spoken part. Stuck freeze.")
        server.wait_for_engine("Stuck freeze.")
        workers = server.workers()
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(10) == 0
        assert "shutting down" in busy.listen().error and "shutting down" in unfinished.listen().error
        assert idle.receive() is None
    assert workers and not any(worker.is_running() for worker in workers)
    assert "Traceback" not in server.log


@pytest.mark.heavy
def test_workers_do_not_outlive_a_killed_server(tmp_path):
    with ScriptedServer(tmp_path) as server, server.client() as client:
        client.ask("Orphan gate")
        server.wait_for_engine("Orphan gate")
        (worker,) = server.workers("indic-mio")
        server.process.kill()
        wait_for(lambda: has_ended(worker))
