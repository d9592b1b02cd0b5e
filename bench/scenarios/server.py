"""The server's own work, apart from any large engine's."""

import shutil

from .. import romanised as romanised_costs
from ..errors import Missing
from ..processes import free_port, running
from ..scenario import Figures, Scenario
from ..sentences import OWN
from ..testbed import EXACT, Server, Testbed, peer

ENGLISH = "Turned on the kitchen lights."
PIPER_VOICE = "en_US-ljspeech-medium"
QUICK_ROUNDS_FOR_EACH = 6


def cache(testbed: Testbed, scenario: Scenario) -> None:
    def add(name: str, server: Server, voice: str) -> None:
        server.say(ENGLISH, voice)
        server.process.wait_until_idle()
        scenario.cases[name] = lambda _: server.say(ENGLISH, voice)

    with scenario.starting("cache hit"):
        add(
            "cache hit",
            scenario.enter_context(testbed.mio_server(EXACT, "--cache-size", "500")),
            "en-mio-female",
        )
    with scenario.starting("wyoming-piper"):
        piper, port = peer("wyoming-piper"), free_port()
        options = ["--voice", PIPER_VOICE, "--data-dir", str(piper / "voices"), "--local-files-only"]
        command = [str(piper / "bin/python"), "-m", "wyoming_piper", "--uri", f"tcp://127.0.0.1:{port}"]
        process = scenario.enter_context(running([*command, *options]))
        process.wait_for_port(port)
        add("wyoming-piper", Server(process, port), PIPER_VOICE)
    # Beside wyoming-piper, whose time to first speech is its yardstick.
    scenario.cases["romanised sentence"] = lambda _: {"first_speech": romanised_costs.added_seconds(rounds=1)}
    scenario.run(testbed.rounds * QUICK_ROUNDS_FOR_EACH)


def scaling(testbed: Testbed, scenario: Scenario) -> None:
    """The server's own share of the work, shown up by an engine that takes next to no time."""
    with scenario.starting("1x text", "10x text"):
        if not shutil.which("espeak-ng"):
            raise Missing("install espeak-ng")
        server = scenario.enter_context(
            testbed.server(scenario.enter_context(testbed.scratch_data()), "espeak")
        )
        paragraph = "".join(f"{sentence.text}। " for sentence in OWN if sentence.language == "hi")
        scenario.cases["1x text"] = lambda _: server.say(paragraph, "hi-espeak")
        scenario.cases["10x text"] = lambda _: server.say(paragraph * 10, "hi-espeak")
    scenario.run(testbed.rounds * QUICK_ROUNDS_FOR_EACH)


def romanised(testbed: Testbed, scenario: Scenario) -> None:
    def costs(_: int) -> Figures:
        first_use, megabytes = romanised_costs.first_use()
        return {"first_use": first_use, "added_mb": megabytes, "growth": romanised_costs.growth()}

    scenario.cases["romanised text"] = costs
    scenario.run(1)
