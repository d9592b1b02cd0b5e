"""Clients that leak connections or stall, and a server that stops under them."""

import json
import signal
import socket
from contextlib import ExitStack, closing

import pytest

from tests.openai_api.test_routes import call, send
from tests.support.scripted import ScriptedServer

HTTP = ("--http-uri", "http://127.0.0.1:0")
POST = b"POST /v1/audio/speech HTTP/1.1\r\nHost: localhost\r\n"


@pytest.mark.heavy
def test_past_the_limit_of_connections_the_longest_idle_one_goes_and_never_a_busy_one(tmp_path):
    limits = {"openai_api.connections.MOST_CONNECTIONS": 3}
    with ScriptedServer(tmp_path, *HTTP, limits=limits) as server, ExitStack() as stack:
        busy = stack.enter_context(closing(send(server, input="First gate")))
        server.wait_for_engine("First gate")
        leaked = []
        for sent in (b"", POST + b"Content-Length: 9\r\n\r\n{") * 3:
            leaked.append(stack.enter_context(socket.create_connection(("127.0.0.1", server.http_port), 20)))
            leaked[-1].sendall(sent)
        assert call(server, "/v1/models").status == 200
        assert all(map(is_closed, leaked[:-1]))
        server.open_gate()
        assert busy.getresponse().status == 200
    assert "Traceback" not in server.log


def is_closed(connection):
    try:
        return connection.recv(1) == b""
    except ConnectionError:
        return True


@pytest.mark.heavy
def test_a_request_that_is_waiting_when_the_server_stops_is_told_so(tmp_path):
    with ScriptedServer(tmp_path, *HTTP) as server, closing(send(server, input="Last gate")) as waiting:
        server.wait_for_engine("Last gate")
        server.process.send_signal(signal.SIGTERM)
        reply = waiting.getresponse()
        assert (reply.status, json.load(reply)["error"]["code"]) == (503, "shutting_down")
        assert server.process.wait(60) == 0
    assert "Traceback" not in server.log


def test_a_broken_request_is_answered_at_once_and_neither_its_text_nor_a_traceback_is_logged(tmp_path):
    broken = {
        b"Content-Length: 900000\r\n\r\n{": b" 413 ",
        b"Content-Encoding: gzip\r\nContent-Length: 3\r\n\r\nabc": b" 400 ",
        b'{"input": "Your OTP is 482913"}\r\n\r\n': b" 400 ",
    }
    with ScriptedServer(tmp_path, *HTTP) as server:
        for rest, status in broken.items():
            with socket.create_connection(("127.0.0.1", server.http_port), 20) as connection:
                connection.sendall(POST + rest)
                assert status in connection.recv(20)
    assert "Traceback" not in server.log and "482913" not in server.log
