"""Discovery between two network namespaces joined by a cable. No multicast leaves them."""

import json
import secrets
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.paths import ROOT
from tests.support.server import COMMAND, Server, run_command, wait_for
from wyoming_indic_tts.server.zeroconf import SERVICE_TYPE, default_name


class Host:
    def __init__(self, stack):
        self.name = f"indic-tts-{secrets.token_hex(4)}"
        self.prefix = ("ip", "netns", "exec", self.name)
        subprocess.check_call(["ip", "netns", "add", self.name])
        stack.callback(subprocess.check_call, ["ip", "netns", "delete", self.name])

    def ip(self, *commands):
        for command in commands:
            subprocess.check_call(["ip", "-n", self.name, *command.split()])

    def serve(self, data_dir, *options):
        options = ("--engine", "espeak", "--uri", "tcp://0.0.0.0:10200", "--zeroconf", *options)
        return Server(data_dir, *options, command=(*self.prefix, *COMMAND))

    @contextmanager
    def browsing(self, log):
        """Yield a function that waits for a sighting with these fields."""

        def sees(**fields):
            def find():
                sightings = map(json.loads, log.read_text().splitlines())
                return next((seen for seen in sightings if fields.items() <= seen.items()), None)

            return wait_for(find, lambda: f"{fields} in:\n{log.read_text()}", 60)

        command = [*self.prefix, sys.executable, "-P", ROOT / "tests/support/zeroconf_browser.py"]
        with log.open("a") as output, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output):
            yield sees


@pytest.fixture
def hosts():
    """The first has no address on the cable yet."""
    with ExitStack() as stack:
        first, second = Host(stack), Host(stack)
        first.ip(f"link add cable type veth peer name cable netns {second.name}")
        for host in (first, second):
            host.ip("link set lo up", "link set cable up")
        second.ip("address add 192.0.2.2/24 dev cable")
        yield first, second


def test_another_host_finds_the_server_follows_it_and_sees_it_go(hosts, tmp_path):
    board, hub = hosts
    name = f"{default_name(socket.gethostname(), 10200)}.{SERVICE_TYPE}"
    with hub.browsing(tmp_path / "sightings") as sees, board.serve(tmp_path) as server:
        server.wait_for_log("no network address yet")
        board.ip("address add 192.0.2.1/24 dev cable", "route add default dev cable")
        # Such as Docker's bridge, which the other host cannot reach.
        board.ip("link add spare type veth peer name spare-end", "link set spare up")
        board.ip("address add 198.51.100.1/24 dev spare")
        found = sees(name=name, gone=False)
        assert (found["addresses"], found["port"]) == (["192.0.2.1"], 10200)
        health = (*hub.prefix, sys.executable, "-m", "wyoming_indic_tts.server.health")
        assert run_command(tmp_path, "--uri", "tcp://192.0.2.1:10200", command=health).returncode == 0

        board.ip(
            "address flush dev cable", "address add 192.0.2.7/24 dev cable", "route add default dev cable"
        )
        sees(name=name, newest="192.0.2.7")
        (tmp_path / "sightings").write_text("")
        assert server.stop() == 0
        sees(name=name, gone=True)


def test_a_name_that_is_taken_is_reported_and_speech_goes_on(hosts, tmp_path):
    board, hub = hosts
    board.ip("address add 192.0.2.1/24 dev cable")
    with hub.serve(tmp_path / "first", "रसोई") as first:
        first.wait_for_log("Announced by zeroconf as रसोई at 192.0.2.2")
        with board.serve(tmp_path / "second", "रसोई") as second:
            second.wait_for_log("another server is called 'रसोई'")
            assert second.stop() == 0
