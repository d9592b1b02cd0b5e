"""Setting up in real worker processes, against a loopback hub."""

import asyncio
import logging
import signal
import threading
from contextlib import asynccontextmanager
from dataclasses import replace

import psutil
import pytest
from filelock import FileLock

from tests.models.conftest import hub  # noqa: F401
from tests.models.support import CONTENT, PINNED, WEIGHTS, meet, zero
from tests.support.echo_engine import ECHO_SITE, EchoProvider
from tests.support.server import Server, has_ended, run_command, wait_for
from wyoming_indic_tts import engines
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.models import machine
from wyoming_indic_tts.progress import unreported
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech import setup_task, voice_setup
from wyoming_indic_tts.speech.workers import messages
from wyoming_indic_tts.speech.workers.pool import Pool
from wyoming_indic_tts.speech.workers.process import Worker

ONLY_ECHO = ("--engine", "echo")


@pytest.fixture
def echo(hub, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PYTHONPATH", ECHO_SITE["PYTHONPATH"])
    monkeypatch.setitem(engines._PROVIDERS, "echo", ("tests.support.echo_engine", "EchoProvider"))
    monkeypatch.setattr(voice_setup, "WATCH_SECONDS", 0.05)
    monkeypatch.setattr(setup_task, "STALLED_SECONDS", 90)
    provider = EchoProvider(Settings(tmp_path, threads=1))
    provider.hub, provider.voice = hub, (provider, provider.speakers()[0], "hi")
    return provider


@asynccontextmanager
async def setting_up(provider):
    setup = voice_setup.VoiceSetup(provider.settings, Pool(provider.settings), unreported)

    async def until(*states):
        async with asyncio.timeout(90):
            while (status := setup.engine_status(provider)).state not in states:
                await asyncio.sleep(0.01)
        return status

    try:
        yield setup, until
    finally:
        await setup.close()


async def until_it_stalls(hub):  # noqa: F811
    await asyncio.to_thread(wait_for, lambda: not hub.flowing.is_set())


def builds(provider):
    return len((provider.settings.data_dir / "builds").read_text())


async def test_asking_starts_nothing_and_each_state_is_told_as_it_comes(echo, monkeypatch):
    async with setting_up(echo) as (setup, until):
        assert setup.status(*echo.voice) == "The download of Echo's weights has not begun."
        await asyncio.sleep(0)
        assert (await until("optional")).download_bytes == len(CONTENT) and len(asyncio.all_tasks()) == 1
        echo.hub.stalls_at = len(CONTENT) // 2
        setup.retry(echo)
        assert setup.engine_status(echo).state == "contacting"
        assert (await until("downloading")).total == len(CONTENT)
        await until_it_stalls(echo.hub)
        monkeypatch.setattr(setup_task, "STALLED_SECONDS", 0.1)
        await until("stalled")
        monkeypatch.setattr(setup_task, "STALLED_SECONDS", 90)
        echo.hub.flowing.set()
        await until("building")
        assert (await until("ready")).measurements == ("It is a copy.",)
        assert setup.status(*echo.voice) is None and setup.tasks == setup.problems == []


@pytest.mark.parametrize("is_asked", [False, True], ids=["by itself", "when asked"])
@pytest.mark.heavy
async def test_a_frozen_download_is_replaced_and_keeps_its_bytes(echo, monkeypatch, is_asked):
    echo.hub.breaks_every, echo.hub.stalls_at = 100_000, 500_000
    async with setting_up(echo) as (setup, until):
        setup.start(*echo.voice)
        await until_it_stalls(echo.hub)
        (worker,) = [child for child in psutil.Process().children() if "echo" in child.cmdline()]
        worker.send_signal(signal.SIGSTOP)
        echo.hub.flowing.set()
        with monkeypatch.context() as patch:
            patch.setattr(setup_task, "STALLED_SECONDS", 0)
            patch.setattr(voice_setup, "FROZEN_SECONDS", 1000 if is_asked else 0.1)
            patch.setattr(voice_setup, "FIRST_RETRY_SECONDS", 1000 if is_asked else 0.01)
            if is_asked:
                setup.retry(echo)
            while not setup.problems:
                await asyncio.sleep(0.01)
        await until("ready")
        assert has_ended(worker) and echo.hub.sent <= 1.1 * len(CONTENT) and not setup.problems


async def test_many_voices_share_one_try_and_its_problem_goes_with_its_cause(echo):
    echo.hub.answers = [(429, {"Retry-After": 600})]
    async with setting_up(echo) as (setup, until):
        for number in range(20):
            setup.start(echo, replace(echo.voice[1], name=f"echo-{number}"), "hi")
        status = await until("failed")
        assert "HTTP 429" in status.detail and 500 < status.retry_in <= 600
        assert setup.problems == [status.detail] == [setup.status(*echo.voice)]
        assert len(echo.hub.downloads()) == 1
        await asyncio.to_thread(meet, echo.graph)
        assert setup.problems == [] and setup.engine_status(echo).state == "ready"


async def test_what_gave_up_is_tried_again_only_when_asked(echo, monkeypatch):
    monkeypatch.setattr(voice_setup, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(voice_setup, "REST_FACTOR", 0)
    meet(echo.graph.needs[0])
    (switch := echo.settings.data_dir / "build-gives-up").touch()
    async with setting_up(echo) as (setup, until):
        setup.start(*echo.voice)
        assert (await until("failed")).retry_in is None
        switch.unlink()
        setup.start(*echo.voice)
        with pytest.raises(ModelError, match="The build failed"):
            await setup.provide(*echo.voice)
        assert builds(echo) == 1
        setup.retry(echo)
        await until("ready")


async def test_a_deleted_voice_takes_its_problem_with_it(echo, tmp_path):
    meet(echo.graph)
    asha = replace(echo.voice[1], recording=tmp_path / "gone.wav", derived_dir=tmp_path / "voices/asha/a/b/c")
    async with setting_up(echo) as (setup, until):
        setup.start(echo, asha, "hi")
        await until("failed")
        setup.give_up_on_all_but(set())
        assert setup.problems == [] and setup.engine_status(echo).state == "ready"


@pytest.mark.heavy
def test_damage_under_a_running_server_is_mended_and_neither_spoken_nor_left_in_the_cache(echo, tmp_path):
    meet(echo.graph)
    with Server(tmp_path, *ONLY_ECHO, online=True) as server:
        sound = server.say("पहला").pcm
        (entry,) = wait_for(lambda: list(tmp_path.glob("cache/*.pcm")))
        zero(echo.graph.folder / "weights.bin")
        start = len(server.log)
        assert server.say("दूसरा").pcm == sound or server.stood_in(start)
        assert server.wait_until_ready().say("तीसरा").pcm == sound
        assert builds(echo) == 2 and not entry.exists()


@pytest.mark.heavy
def test_damage_that_left_no_trace_but_the_bytes_is_mended_by_a_server_and_by_a_command(echo, tmp_path):
    weights = meet(echo.graph).folder / "weights.bin"
    zero(weights, keep_date=True)
    with Server(tmp_path, *ONLY_ECHO, online=True) as server:
        server.wait_for_log("hi-echo-hiss is ready")
    assert weights.read_bytes() == CONTENT
    zero(weights, keep_date=True)
    done = run_command(tmp_path, "say", "नमस्ते", "-o", tmp_path / "said.wav", *ONLY_ECHO, "--standby", "off")
    assert done.returncode == 0 and weights.read_bytes() == CONTENT, done.stderr


@pytest.mark.heavy
def test_damage_that_doctor_finds_empties_the_engines_cache(echo, tmp_path):
    meet(echo.graph)
    run_command(tmp_path, "say", "नमस्ते", "-o", tmp_path / "said.wav", *ONLY_ECHO)
    assert list(tmp_path.glob("cache/echo.*"))
    zero(WEIGHTS.path(tmp_path / "models"), keep_date=True)
    assert "damaged" in run_command(tmp_path, "doctor", *ONLY_ECHO, "--standby", "off").stdout
    assert not list(tmp_path.glob("cache/echo.*"))


@pytest.mark.parametrize("lock", [f"models/{PINNED.name}/.lock", "built/echo/.graph.lock"])
@pytest.mark.heavy
def test_sigterm_ends_the_server_while_another_process_holds_a_lock(echo, tmp_path, lock):
    if lock.startswith("built"):
        meet(echo.graph.needs[0])
    with FileLock(tmp_path / lock), Server(tmp_path, *ONLY_ECHO, online=True) as server:
        (worker,) = wait_for(lambda: server.workers("echo"))
        # Waiting for the lock is all that it does once it has lowered its priority and gone to sleep.
        wait_for(
            lambda: worker.nice() > psutil.Process().nice() and worker.status() == psutil.STATUS_SLEEPING
        )
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0 and "Traceback" not in server.log
        wait_for(lambda: has_ended(worker))


async def test_a_request_that_hangs_after_another_file_has_arrived_is_not_told_as_building(echo, monkeypatch):
    asked, may_answer = threading.Event(), threading.Event()

    def hang():
        asked.set()
        may_answer.wait(90)
        yield 503

    echo.hub.answers = [None, hang()]  # the status is awaited
    monkeypatch.setenv("ECHO_HAS_TWO_FILES", "1")
    echo = EchoProvider(echo.settings)
    async with setting_up(echo) as (setup, until):
        setup.start(echo, echo.speakers()[0], "hi")
        await asyncio.to_thread(asked.wait, 90)
        monkeypatch.setattr(setup_task, "STALLED_SECONDS", 0)
        assert "Nothing of Echo's weights has arrived" in (await until("stalled", "building")).detail
        may_answer.set()


async def test_no_download_is_offered_under_local_files_only(echo):
    echo = EchoProvider(replace(echo.settings, local_files_only=True))
    async with setting_up(echo) as (setup, until):
        unused = setup.engine_status(echo)
        setup.start(echo, echo.speakers()[0], "hi")
        wanted = await until("failed")
    assert unused.state == "optional" and "Copy it from owner/pinned" in wanted.detail
    assert [(s.can_start, s.download_bytes, s.retry_in) for s in (unused, wanted)] == [(False, 0, None)] * 2


@pytest.mark.parametrize("is_built", [False, True])
async def test_too_little_memory_is_said_once_and_nothing_is_fetched_or_started(
    echo, monkeypatch, caplog, is_built
):
    if is_built:
        meet(echo.graph)
    echo.hub.requests.clear()
    monkeypatch.setattr(EchoProvider, "is_large", True)
    monkeypatch.setattr(EchoProvider, "memory_needed", lambda _: 1_260_000_000)
    monkeypatch.setattr(machine, "available_memory", lambda: 10**9)
    async with setting_up(echo) as (setup, until):
        for _ in range(3):
            setup.start(*echo.voice)
        assert "Echo needs 1.3 GB of memory and only 1.0 GB is free" in (setup.status(*echo.voice) or "")
        with pytest.raises(ModelError, match="of memory"):
            await setup.provide(*echo.voice)
        assert setup.engine_status(echo).state == "no-memory" and "eSpeak NG says" in setup.outlook()[0]
        assert caplog.text.count("too little free memory") == 1
        assert not echo.hub.requests and len(asyncio.all_tasks()) == 1
        monkeypatch.setattr(machine, "available_memory", lambda: 2 * 10**9)
        setup.start(*echo.voice)
        await until("ready")
        assert setup.status(*echo.voice) is None and setup.outlook() == []


@pytest.mark.parametrize(
    ("speed", "words"), [(0.5, "faster than speech"), (2.5, "needs 2.5 s for each second")]
)
async def test_what_the_machine_will_do_is_logged_once_it_is_measured(
    echo, monkeypatch, caplog, speed, words
):
    caplog.set_level(logging.INFO)
    meet(echo.graph)
    monkeypatch.setattr(EchoProvider, "is_large", True)
    monkeypatch.setattr(machine, "cpu_name", lambda: "QEMU Virtual CPU version 2.5+")
    monkeypatch.setattr(machine, "cpu_features", lambda: frozenset({"sse4_2"}))
    async with setting_up(echo) as (setup, _):
        setup.start(*echo.voice)
        assert setup.outlook() == []
        setup._pool.speeds["echo"] = speed
        for _ in range(3):
            setup.start(*echo.voice)
        assert caplog.text.count(words) == caplog.text.count("Proxmox") == 1 and len(setup.outlook()) == 2
        monkeypatch.setattr(machine, "cpu_name", lambda: "Intel(R) Celeron(R) N5105")
        assert len(setup.outlook()) == 1


@pytest.mark.parametrize("by", ["server", "download"])
async def test_a_damaged_source_of_a_built_graph_is_fetched_again_while_the_voice_speaks(echo, by):
    echo = EchoProvider(replace(echo.settings, engines=("echo",)))
    (source,), path = meet(echo.graph).needs, WEIGHTS.path(echo.settings.models_dir)
    zero(path)
    source.verify()
    if by == "download":
        done = await asyncio.to_thread(
            run_command, echo.settings.data_dir, "download", *ONLY_ECHO, online=True
        )
        assert done.returncode == 0, done.stderr
    else:
        async with setting_up(echo) as (setup, _):
            setup.on_damage.append(pytest.fail)
            setup.start(echo, echo.speakers()[0], "hi")
            assert setup.status(echo, echo.speakers()[0], "hi") is None
            await asyncio.to_thread(wait_for, source.is_ready)
    assert path.read_bytes() == CONTENT and builds(echo) == 1


async def test_a_worker_is_given_no_key_or_token(echo, monkeypatch):
    sent = []
    monkeypatch.setattr(Worker, "send", lambda _, message: sent.append(messages.encode(message)))
    settings = replace(echo.settings, http_key="a secret", home_assistant_token="a secret")
    await (await Worker.start(echo, settings)).stop()
    assert sent and b"a secret" not in b"".join(sent)
