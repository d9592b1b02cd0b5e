"""Receiving one file from the hub without losing a byte. The hub library would start it afresh at every break."""

import re
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ModelError

if TYPE_CHECKING:
    import httpx2

# A connection that carries nothing for this long is given up for a new one.
SILENT_SECONDS = 20
# An outage, or a wait that the hub asks for, is sat out for this long before the download counts as failed.
PATIENCE_SECONDS = 60
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 8
_PASSING = (408, 429, 500, 502, 503, 504)


class TransferFailed(ModelError):
    status: int | None = None  # None if the hub did not answer
    retry_after: float = 0  # seconds that the hub asked us to stay away


def failure(response: "httpx2.Response | None", what: str) -> TransferFailed:
    if response is None:
        return TransferFailed(
            f"Hugging Face could not be reached to download {what}. Check this machine's internet connection."
        )
    if response.status_code == 404:
        error = TransferFailed(f"Hugging Face does not have {what} (HTTP 404). Look for a newer release.")
    else:
        error = TransferFailed(
            f"Hugging Face refused the download of {what} (HTTP {response.status_code}). "
            "If this lasts, check any proxy or mirror that this machine uses."
        )
    error.status, error.retry_after = response.status_code, _retry_after(response)
    return error


def receive(url: str, partial: Path, what: str, report: Callable[[int, int | None], None]) -> str | None:
    """Append to `partial` until it is whole, and return its SHA-256 if the hub told it.

    `report` gets the bytes held and the file's size.
    """
    import httpx2

    partial.parent.mkdir(parents=True, exist_ok=True)
    partial.touch()
    most = partial.stat().st_size
    # A machine with no connection at all is told so at once.
    deadline, pause = 0.0, FIRST_PAUSE_SECONDS
    while True:
        try:
            return _append(url, partial, what, report)
        except httpx2.RequestError as cause:
            error = failure(None, what)
            error.__cause__ = cause
            has_answered = not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
        except TransferFailed as refusal:
            if refusal.status not in _PASSING:
                raise
            error, has_answered = refusal, True
        now = time.monotonic()
        if partial.stat().st_size > most:
            most, deadline, pause = partial.stat().st_size, now + PATIENCE_SECONDS, FIRST_PAUSE_SECONDS
            continue
        if has_answered and not deadline:
            deadline = now + PATIENCE_SECONDS
        wait = max(pause, error.retry_after)
        if now + wait > deadline:
            raise error
        time.sleep(wait)
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


def _append(url: str, partial: Path, what: str, report: Callable[[int, int | None], None]) -> str | None:
    import httpx2
    from huggingface_hub import get_session
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    held = partial.stat().st_size
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if held:
        headers["Range"] = f"bytes={held}-"
    with get_session().stream("GET", url, headers=headers, timeout=SILENT_SECONDS) as response:
        # Large files are served from elsewhere, and the redirect carries the hash.
        tags = (r.headers.get("X-Linked-ETag", "").strip('"') for r in (*response.history, response))
        sha256 = next((tag for tag in tags if re.fullmatch("[0-9a-f]{64}", tag)), None)
        span = re.fullmatch(r"bytes (?:(\d+)-\d+|\*)/(\d+)", response.headers.get("Content-Range", ""))
        if held and response.status_code == 416:
            if span and int(span[2]) == held:
                return sha256
            partial.write_bytes(b"")
            raise httpx2.RemoteProtocolError("The part that was kept does not belong to this file.")
        size: int | None
        if response.status_code == 206 and span and span[1] and int(span[1]) <= held:
            held, size = int(span[1]), int(span[2])
        elif response.status_code == 200:  # a mirror that knows no ranges
            length = (
                None if "Content-Encoding" in response.headers else response.headers.get("Content-Length")
            )
            held, size = 0, int(length) if length else None
        else:
            raise failure(response, what)
        with partial.open("r+b") as file:
            file.truncate(held)
            file.seek(held)
            for chunk in response.iter_bytes():
                held += file.write(chunk)
                file.flush()
                report(held, size)
    if size is not None and held < size:
        raise httpx2.RemoteProtocolError("Only a part of the file was sent.")
    return sha256


def _retry_after(response: "httpx2.Response") -> float:
    value = response.headers.get("Retry-After", "0")
    try:
        return max(
            0.0, float(value) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
        )
    except ValueError:
        return 0
