"""One signed-in connection to Home Assistant's WebSocket API.

No error quotes what the other side sent, or the address as it was given: either could hold the token.
"""

import asyncio
import itertools
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from ..messages import Message

Json = dict[str, Any]

LONGEST_WAIT_SECONDS = 60
LONGEST_SIGN_IN_SECONDS = 15
LARGEST_REPLY = 64 * 2**20  # the states of 3,000 entities take about 2 MB
_CLOSING = aiohttp.ClientWSTimeout(ws_close=1)


class Unreachable(ConnectionError):
    """Home Assistant is not there, or has gone."""


class BadAddress(Unreachable):
    """The address is none, so trying again cannot help."""


class WrongToken(Unreachable):
    pass


class NotAdministrator(Unreachable):
    pass


class Refused(Exception):
    """Home Assistant answered a command with an error."""

    def __init__(self, command: str, code: object) -> None:
        super().__init__(f"Home Assistant refused {command}.")
        self.code = code


def socket_url(url: str) -> str:
    """Return the address of the WebSocket API, from Home Assistant's own or that of either of its APIs."""
    try:
        parts = urlsplit(url.strip())
        is_address = parts.scheme in ("http", "https", "ws", "wss") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or parts.username is not None or parts.query or not parts.netloc.isprintable():
        raise BadAddress(
            Message(
                "home.bad-address",
                "--home-assistant-url is not an address. Give one such as http://homeassistant.local:8123.",
            )
        )
    path = parts.path.rstrip("/").removesuffix("/websocket").removesuffix("/api")
    return f"{parts.scheme}://{parts.netloc}{path}/api/websocket"


class Connection:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket
        self._ids = itertools.count(1)
        self._replies: dict[int, asyncio.Future[Json]] = {}
        self._listeners: dict[int, Callable[[Json], None]] = {}
        self.receiving = asyncio.create_task(self._receive())  # it ends when the connection does

    async def ask(self, command: str, **fields: object) -> Any:
        return await self._ask(next(self._ids), command, fields)

    async def ask_if_there(self, command: str, **fields: object) -> Any:
        """Return None if the integration is not loaded, or the thing asked for is gone."""
        try:
            return await self.ask(command, **fields)
        except Refused as refusal:
            if refusal.code not in ("unknown_command", "not_found"):
                raise
            return None

    async def subscribe(self, listener: Callable[[Json], None], command: str, **fields: object) -> int:
        number = next(self._ids)
        self._listeners[number] = listener
        await self._ask(number, command, fields)
        return number

    async def unsubscribe(self, number: int) -> None:
        del self._listeners[number]
        await self.ask("unsubscribe_events", subscription=number)

    async def _ask(self, number: int, command: str, fields: Json) -> Any:
        if self.receiving.done():
            raise lost()
        self._replies[number] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(LONGEST_WAIT_SECONDS):
                await self._socket.send_json({"id": number, "type": command, **fields})
                reply = await self._replies[number]
        except (OSError, aiohttp.ClientError):
            raise lost() from None
        finally:
            del self._replies[number]
        if not reply:
            raise lost()
        if not reply.get("success"):
            raise Refused(command, reply.get("error", {}).get("code"))
        return reply.get("result")

    async def _receive(self) -> None:
        try:
            while (message := await _next_message(self._socket)) is not None:
                number = message.get("id", 0)
                if message.get("type") == "event":
                    if listener := self._listeners.get(number):
                        listener(message["event"])
                elif (reply := self._replies.get(number)) and not reply.done():
                    reply.set_result(message)
        finally:
            for reply in self._replies.values():
                if not reply.done():
                    reply.set_result({})


def lost() -> Unreachable:
    return Unreachable(Message("home.lost", "The connection to Home Assistant was lost. Trying again."))


@asynccontextmanager
async def connect(url: str, token: str | None) -> AsyncIterator[Connection]:
    address = socket_url(url)
    if not token:
        raise WrongToken(
            Message(
                "home.no-token",
                "Home Assistant needs a token. Make a long-lived access token on an administrator's "
                "profile page, under Security, and give it as --home-assistant-token.",
            )
        )
    async with AsyncExitStack() as stack:
        connection = Connection(await _sign_in(stack, address, token))
        stack.callback(connection.receiving.cancel)
        yield connection


async def _sign_in(stack: AsyncExitStack, address: str, token: str) -> aiohttp.ClientWebSocketResponse:
    host = urlsplit(address).netloc
    stranger = Message(
        "home.not-home-assistant",
        "What answers at {host} is not Home Assistant, or it is still starting. Check --home-assistant-url.",
        host=host,
    )
    try:
        async with asyncio.timeout(LONGEST_SIGN_IN_SECONDS):
            session = await stack.enter_async_context(aiohttp.ClientSession())
            socket = await stack.enter_async_context(
                session.ws_connect(address, max_msg_size=LARGEST_REPLY, timeout=_CLOSING)
            )
            if (await _next_message(socket) or {}).get("type") != "auth_required":
                raise Unreachable(stranger)
            await socket.send_json({"type": "auth", "access_token": token})
            verdict = (await _next_message(socket) or {}).get("type")
    except Unreachable:
        raise
    except aiohttp.ClientResponseError:
        raise Unreachable(stranger) from None
    except aiohttp.ClientSSLError:
        raise Unreachable(
            Message(
                "home.not-secure",
                "No secure connection to {host} can be made. In --home-assistant-url, use the name on its "
                "certificate, or http:// if it has none.",
                host=host,
            )
        ) from None
    except (aiohttp.ClientError, OSError, ValueError):
        raise Unreachable(
            Message(
                "home.unreachable",
                "Home Assistant does not answer at {host}. Check that it is running, and --home-assistant-url.",
                host=host,
            )
        ) from None
    if verdict == "auth_invalid":
        raise WrongToken(
            Message(
                "home.wrong-token",
                "Home Assistant refused the token. Make a new long-lived access token on an administrator's "
                "profile page, under Security, and give it as --home-assistant-token.",
            )
        )
    if verdict != "auth_ok":
        raise lost()
    return socket


async def _next_message(socket: aiohttp.ClientWebSocketResponse) -> Json | None:
    """Return None at the end of the connection, or at anything that Home Assistant would not send."""
    try:
        message = await socket.receive_json()
    except (TypeError, ValueError):
        return None
    return message if isinstance(message, dict) else None
