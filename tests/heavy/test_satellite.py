"""A slow reply through Home Assistant's own reader, converter and ESPHome pacing, into a modelled speaker."""

import base64
import time

import numpy as np

from tests.support.home_assistant import home_assistant  # noqa: F401
from tests.support.scripted import ScriptedServer

DELAYS = (20, 12, 8.5, 5, 2)
OPENING = "Good morning."
SLOW = "The gate at the back of the house is open and the wind is getting up."


def loud_seconds(samples, rate):
    return np.count_nonzero(np.abs(samples) > 0.02) / rate


def test_nothing_is_lost_however_long_the_wait_before_or_between_phrases(home_assistant, tmp_path):  # noqa: F811
    """One gate holds every slow phrase, so the messages begin in turn and all their waits end together."""
    with ScriptedServer(tmp_path) as server, home_assistant.connected(server.port) as entity:
        server.wait_until_ready(text=OPENING)
        home_assistant.call("begin_on_speaker", entity=entity, text=OPENING, name="warm-up")
        home_assistant.call("finish_on_speaker", name="warm-up")
        opens_at, messages = time.monotonic() + DELAYS[0], {}
        for number, delay in enumerate(DELAYS):
            time.sleep(max(0, opens_at - delay - time.monotonic()))
            for place, text in {
                "before": SLOW,
                "between": f"{OPENING} {SLOW}",
                "chime": f"<chime/>{SLOW}",
            }.items():
                messages[f"{place} {delay}"] = text
                # Home Assistant would serve the same text from one request.
                home_assistant.call(
                    "begin_on_speaker", entity=entity, text=text + " " * number, name=f"{place} {delay}"
                )
        time.sleep(max(0, opens_at - time.monotonic()))
        server.open_gate()
        lost, silent_for = {}, {}
        for name, text in messages.items():
            result = home_assistant.call("finish_on_speaker", name=name)
            played = np.frombuffer(base64.b64decode(result["played"]), "<i2") / 32767
            lost[name] = loud_seconds(server.say(text).samples, 24000) - loud_seconds(played, 16000)
            silent_for[name] = np.argmax(played != 0) / 16000
        assert server.stood_in() == []
    print(lost, silent_for)
    assert max(map(abs, lost.values())) < 0.02
    # A short wait is not filled at all, and a long one only from the moment when a player would give up.
    assert silent_for["before 2"] < 0.1 and silent_for["before 20"] > 13
