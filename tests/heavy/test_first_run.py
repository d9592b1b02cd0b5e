"""A first start with an empty data folder, a hub that keeps breaking, one kill, and a real Home Assistant core.

With FIRST_RUN_TWINS naming a folder that `script/twins --full-size` filled, the README's command is run in a
clean clone at the real sizes. `-s` shows the times.
"""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from tests.support import twin_pins
from tests.support.home_assistant import home_assistant  # noqa: F401
from tests.support.hub import serving
from tests.support.paths import ROOT
from tests.support.server import COMMAND, Server, has_ended, wait_for
from wyoming_indic_tts.engines.indic_mio import sources

FULL_SIZE = os.environ.get("FIRST_RUN_TWINS")
TEXT = "बाहर 23.5°C है। खाना 8:30 बजे तैयार होगा।"
NEXT_TEXT = "बाहर 24°C है। खाना 9 बजे तैयार होगा।"
LONGEST_WAIT = 1800 if FULL_SIZE else 200


def command_of_a_clean_clone(folder):
    subprocess.run(["git", "clone", "-q", ROOT, folder], check=True)
    subprocess.run([folder / "script/setup"], check=True)
    return (folder / "script/run",)


@pytest.mark.timeout(2 * LONGEST_WAIT)
def test_the_standby_is_heard_at_once_and_then_the_int8_voice(home_assistant, request, tmp_path):  # noqa: F811
    core, data, times = home_assistant, tmp_path / "data", {}
    published = (Path(FULL_SIZE) if FULL_SIZE else request.getfixturevalue("tiny_twins")) / "models"
    checkpoint = sources.LM_WEIGHTS.path(published).stat().st_size
    command = command_of_a_clean_clone(tmp_path / "clone") if FULL_SIZE else COMMAND
    variables = twin_pins.site_for(published, tmp_path / "site")

    with serving(published) as hub:
        hub.breaks_every, hub.stalls_at = min(3_000_000, checkpoint // 10), checkpoint * 0.9
        options = {"online": True, "env": variables | {"HF_ENDPOINT": hub.url}, "command": command}
        began = time.monotonic()

        def note(event):
            times[event] = round(time.monotonic() - began, 1)

        with Server(data, **options) as first, core.connected(first.port) as entity:
            note("listening, and added to Home Assistant")
            core.speak(entity, TEXT, "hi").assert_audible()
            note("the standby heard")
            assert first.stood_in() == ["hi-mio-female"]

            wait_for(lambda: not hub.flowing.is_set(), "most of the checkpoint", LONGEST_WAIT)
            workers = first.workers()
            for process in (first.process, *workers):
                process.kill()
            wait_for(lambda: all(map(has_ended, workers)))
            note("killed")
            hub.flowing.set()

            with Server(data, "--uri", f"tcp://127.0.0.1:{first.port}", **options) as second:
                second.wait_for_log("hi-mio-female is ready", seconds=LONGEST_WAIT)
                note("the voice ready")
                # Home Assistant would replay the first message from its memory.
                clip = core.speak(entity, NEXT_TEXT, "hi").assert_audible()
                note("the voice heard")
                second.wait_for_log(r"Spoke \d+ characters as hi-mio-female: ")
                assert second.stood_in() == [] and "Trying again" not in first.log + second.log
                second.wait_for_log("hi-mio-male is ready", seconds=LONGEST_WAIT)

    files = [path for path in (data / "models").rglob("*") if path.is_file() and path.name != ".lock"]
    size = sum((published / path.relative_to(data / "models")).stat().st_size for path in files)
    built = json.loads((data / "built/indic-mio/language-model-int8/built.json").read_bytes())["details"]
    figures = {"bytes": size, "sent": hub.sent, "requests": len(hub.downloads()), "speech": clip.seconds}
    print(json.dumps(times | figures, indent=1), built)
    assert size <= hub.sent + hub.breaks_every and hub.sent <= 1.1 * size
    assert len(hub.downloads()) > 10 and built["float_share"] < 1
