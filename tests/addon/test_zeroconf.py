"""Names and refusals. tests/heavy/test_zeroconf.py has the network, in namespaces."""

import asyncio

import pytest

from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.server.zeroconf import LONGEST_NAME_BYTES, announced, default_name


def test_the_default_name_tells_servers_apart_and_survives_a_new_container():
    assert default_name("kitchen-pi.lan", 10200) == "wyoming-indic-tts-kitchen-pi-10200"
    assert default_name("3f2a9c1b7d10", 10200) == default_name("77aa01c2e9bf", 10200)
    assert len(default_name("घर" * 60, 65535).encode()) <= LONGEST_NAME_BYTES


@pytest.mark.parametrize(
    ("name", "host", "remedy"),
    [
        ("", "127.0.0.1", r"--uri tcp://0\.0\.0\.0:10200"),
        ("", "localhost", r"--uri tcp://0\.0\.0\.0:10200"),
        ("tts.local", "127.0.0.1", "no full stop"),
        ("घर" * 11, "127.0.0.1", "63 bytes"),
    ],
)
def test_what_cannot_be_announced_is_refused_at_once(name, host, remedy):
    async def enter():
        async with announced(name, host, 10200):
            pass

    with pytest.raises(RequestError, match=remedy):
        asyncio.run(enter())
