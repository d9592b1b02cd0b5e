import json
import random
import socket

import pytest

from tests.server.test_protocol import EXCEPTION_NAME

KINDS = [
    "synthesize",
    "synthesize-start",
    "synthesize-chunk",
    "synthesize-chunk",
    "synthesize-stop",
    "ping",
    "other",
]
TEXTS = ["Hello.", "बत्ती 2 चालू।", "<happy>", "**", "", " <break", "\x00\u202e", "\ud83d", "3.", "5 °C"]
JUNK = [
    None,
    0,
    -1,
    1.5,
    True,
    "",
    "x",
    "\ud800",
    [],
    [1],
    {},
    {"name": 1},
    {"name": "\ud800"},
    {"language": "zz"},
]


def orderly_frames(chance):
    """Well-formed frames in any order, and the ending that each request among them is owed."""
    frames, endings, in_stream = [], [], False
    for _ in range(chance.randint(1, 12)):
        fitting = [k for k in KINDS if k not in (["synthesize-start"] if in_stream else KINDS[2:5])]
        kind = chance.choice(fitting if chance.random() < 0.95 else KINDS)
        frames.append(json.dumps({"type": kind, "data": {"text": chance.choice(TEXTS)}}).encode() + b"\n")
        if kind not in fitting:
            return frames, [*endings, "error"]
        if kind == "synthesize-stop":
            endings += ["audio-stop", "synthesize-stopped"]
        elif kind == "synthesize" and not in_stream:
            endings.append("audio-stop")
        in_stream = kind == "synthesize-start" or (in_stream and kind != "synthesize-stop")
    return frames, [*endings, "error"] if in_stream else endings


def mangled(frame, chance):
    header = json.loads(frame)
    match chance.randrange(4):
        case 0:
            header["data"][chance.choice(["text", "voice", "text_format", "context"])] = chance.choice(JUNK)
        case 1:
            header[chance.choice(["type", "data", "data_length", "payload_length"])] = chance.choice(
                [*JUNK, 9, 10**30]
            )
        case 2:
            return frame[: chance.randrange(len(frame))]
        case 3:
            return chance.randbytes(chance.randrange(40)) + frame
    return json.dumps(header).encode() + b"\n"


def converse(server, frames):
    with server.client(timeout=60) as client:
        client.socket.sendall(b"".join(frames))
        client.socket.shutdown(socket.SHUT_WR)
        return list(iter(client.receive, None))


@pytest.mark.parametrize("seed", range(3))
def test_every_request_in_any_order_of_events_gets_its_ending(server, seed):
    chance = random.Random(seed)
    for _ in range(60):
        frames, owed = orderly_frames(chance)
        kinds = [event.type for event in converse(server, frames)]
        assert [kind for kind in kinds if kind in ("audio-stop", "synthesize-stopped", "error")] == owed, (
            frames
        )


@pytest.mark.parametrize("seed", range(3))
def test_mangled_frames_leave_no_audio_unended_and_no_exception(server, seed):
    chance = random.Random(seed)
    for _ in range(100):
        frames = [mangled(f, chance) if chance.random() < 0.3 else f for f in orderly_frames(chance)[0]]
        events = [event for event in converse(server, frames) if event.type != "pong"]
        assert not events or events[-1].type in ("audio-stop", "synthesize-stopped", "error"), frames
        for event in events:
            if event.type == "error":
                assert event.data["code"] == "bad-request" and not EXCEPTION_NAME.search(
                    event.data["text"]
                ), frames
    assert "Traceback" not in server.log[server.log_start :]
