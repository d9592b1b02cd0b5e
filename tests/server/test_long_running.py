"""What only shows after months, or on a machine that is short of something."""

import resource
import signal
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from tests.support.scripted import ScriptedServer
from tests.support.server import wait_for


@pytest.mark.heavy
def test_running_out_of_descriptors_is_one_line_and_passes(tmp_path):
    with ScriptedServer(tmp_path) as server:
        server.wait_until_ready(text="Ready")
        process, start = psutil.Process(server.process.pid), len(server.log)
        process.rlimit(resource.RLIMIT_NOFILE, (process.num_fds() + 10, 4096))
        with ExitStack() as stack:
            for _ in range(40):
                stack.enter_context(server.client())
            server.wait_for_log("Too many files are open")
            time.sleep(2.5)  # asyncio tries again every second
            complaints = [line for line in server.log[start:].splitlines() if " INFO " not in line]
        assert server.say("Room again").is_audible
    # The watcher of the pronunciations may meet the limit too, and says so once.
    assert len([line for line in complaints if "pronunciations" not in line]) == 1, complaints
    assert len(complaints) <= 2, complaints


@pytest.mark.heavy
def test_sigterm_ends_a_server_whose_thread_waits_for_ever(tmp_path):
    (tmp_path / "stuck.py").write_text(
        "import sys, threading\n"
        "from wyoming_indic_tts import cli\n"
        "from wyoming_indic_tts.speech.cache import PhraseCache\n"
        "PhraseCache.load = lambda *_: print('stuck', flush=True) or threading.Event().wait()\n"
        "sys.exit(cli.main())\n"
    )
    command, limits = (sys.executable, tmp_path / "stuck.py"), {"serve.LONGEST_STOP_SECONDS": 1}
    with ScriptedServer(tmp_path, command=command, limits=limits) as server, server.client() as client:
        client.ask("Never found")
        server.wait_for_log("stuck")
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0


@pytest.mark.heavy
def test_an_engine_other_than_the_defaults_is_unloaded_when_idle(tmp_path):
    with ScriptedServer(tmp_path, limits={"speech.workers.pool.IDLE_SECONDS": 0.5}) as server:
        server.wait_until_ready(text="Ready")
        wait_for(lambda: server.workers("espeak"))
        kept = set(server.workers())
        server.say("Seldom used voice", "en-omni-female")
        wait_for(lambda: set(server.workers()) == kept)
        server.say("Loaded again for this", "en-omni-female")
        assert server.stood_in() == [] and len(server.texts("end")) == 3
