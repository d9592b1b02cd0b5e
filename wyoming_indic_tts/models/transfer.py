"""Receiving one file from the hub without losing a byte. The hub library would start it afresh at every break."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ModelError
from ..messages import Message

if TYPE_CHECKING:
    import httpx2

# A connection that carries nothing for this long is given up for a new one.
SILENT_SECONDS = 20
# An outage, or a wait that the hub asks for, is sat out for this long before the download counts as failed.
OUTAGE_SECONDS = 60
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 8
# A reply that does not continue the part already held goes here, since it may not be the file at all.
SECOND_COPY = ".second-copy"
_PASSING = (408, 429, 500, 502, 503, 504)


class TransferFailed(ModelError):
    status: int | None = None  # None if the hub did not answer
    retry_after: float = 0  # seconds that the hub asked us to stay away


def failure(response: "httpx2.Response | None", what: str) -> TransferFailed:
    if response is None:
        return TransferFailed(
            Message(
                "download.unreachable",
                "Hugging Face could not be reached to download {what}. Check this machine's internet connection.",
                what=what,
            )
        )
    error = TransferFailed(_refusal(response.status_code, what))
    error.status, error.retry_after = response.status_code, _retry_after(response)
    return error


def _refusal(status: int, what: str) -> Message:
    match status:
        case 401:
            return Message(
                "download.private",
                "Hugging Face no longer offers {what} openly (HTTP 401): it was deleted, or needs a login. "
                "Look for a newer release, or accept its terms there and set a valid HF_TOKEN.",
                what=what,
            )
        case 404:
            return Message(
                "download.gone",
                "Hugging Face does not have {what} (HTTP 404). Look for a newer release.",
                what=what,
            )
        case 429:
            return Message(
                "download.rate_limit",
                "Hugging Face asks this address to wait before it downloads {what} (HTTP 429).",
                what=what,
            )
    return Message(
        "download.refused",
        "Hugging Face refused the download of {what} (HTTP {status}). "
        "If this lasts, check any proxy or mirror that this machine uses.",
        what=what,
        status=status,
    )


def wrong_content(what: str) -> TransferFailed:
    return TransferFailed(
        Message(
            "download.wrong_content",
            "{what} arrived damaged, or something else came in its place, and was not kept. "
            "If this repeats, check any proxy or mirror between this machine and Hugging Face.",
            what=what,
        )
    )


@dataclass(frozen=True)
class Arrival:
    path: Path  # the partial file, now whole, or the second copy
    sha256: str | None  # as the hub told it


@dataclass
class Transfer:
    url: str
    partial: Path
    what: str
    most_bytes: int
    report: Callable[[int, int | None], None]  # given the bytes held, and the file's size
    _may_resume: bool = True

    @property
    def second_copy(self) -> Path:
        return self.partial.with_name(SECOND_COPY)

    def receive(self) -> Arrival:
        """Keep asking until a reply is complete. The caller proves it, and removes the second copy."""
        import httpx2

        self.partial.parent.mkdir(parents=True, exist_ok=True)
        self.partial.touch()
        most = self._held()
        # A machine with no connection at all is told so at once.
        deadline, pause = 0.0, FIRST_PAUSE_SECONDS
        while True:
            try:
                return self._ask()
            except httpx2.RequestError as cause:
                error = failure(None, self.what)
                error.__cause__ = cause
                has_answered = not isinstance(
                    cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError
                )
            except TransferFailed as refusal:
                if refusal.status not in _PASSING:
                    raise
                error, has_answered = refusal, True
            now = time.monotonic()
            if self._held() > most:
                most, deadline, pause = self._held(), now + OUTAGE_SECONDS, FIRST_PAUSE_SECONDS
                continue
            if has_answered and not deadline:
                deadline = now + OUTAGE_SECONDS
            wait = max(pause, error.retry_after)
            if now + wait > deadline:
                raise error
            time.sleep(wait)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    def _held(self) -> int:
        return self.partial.stat().st_size

    def _ask(self) -> Arrival:
        import httpx2
        from huggingface_hub import get_session
        from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

        held = self._held()
        headers = build_hf_headers() | {"Accept-Encoding": "identity"}
        if held and self._may_resume:
            headers["Range"] = f"bytes={held}-"
        with get_session().stream("GET", self.url, headers=headers, timeout=SILENT_SECONDS) as response:
            # Large files are served from elsewhere, and the redirect carries the hash and the size.
            sha256 = _told(response, "X-Linked-ETag", "[0-9a-f]{64}")
            told_size = _told(response, "X-Linked-Size", "[0-9]+")
            span = re.fullmatch(r"bytes (?:(\d+)-\d+|\*)/(\d+)", response.headers.get("Content-Range", ""))
            size: int | None
            if response.status_code == 416 and "Range" in headers:
                if span and int(span[2]) == held:
                    return Arrival(self.partial, sha256)
                self._may_resume = False
                raise httpx2.RemoteProtocolError("The part that was kept does not belong to this file.")
            if response.status_code == 206 and span and span[1] and int(span[1]) <= held <= int(span[2]):
                target, start, size = self.partial, int(span[1]), int(span[2])
            elif response.status_code == 200:  # from the start, as from a mirror that knows no ranges
                length = (
                    "" if "Content-Encoding" in response.headers else response.headers.get("Content-Length")
                )
                target, start, size = (
                    self.second_copy if held else self.partial,
                    0,
                    int(length) if length else None,
                )
            else:
                raise failure(response, self.what)
            if told_size and size is None:
                size = int(told_size)
            is_page = response.headers.get("Content-Type", "").startswith("text/html")
            if is_page or (size or 0) > self.most_bytes or (told_size and size != int(told_size)):
                raise wrong_content(self.what)
            self._write(response, target, start, size)
        return Arrival(target, sha256)

    def _write(self, response: "httpx2.Response", target: Path, start: int, size: int | None) -> None:
        """Add to `target` what the reply, which begins at byte `start` of the file, has beyond its end."""
        import httpx2

        with target.open("ab" if target == self.partial else "wb") as file:
            before, reached = file.tell(), start
            for chunk in response.iter_bytes():
                new, reached = chunk[max(0, before - reached) :], reached + len(chunk)
                if reached > (self.most_bytes if size is None else size):
                    file.truncate(before)
                    raise wrong_content(self.what)
                file.write(new)
                file.flush()
                self.report(file.tell(), size)
        if size is not None and reached < size:
            raise httpx2.RemoteProtocolError("Only a part of the file was sent.")


def _told(response: "httpx2.Response", header: str, pattern: str) -> str | None:
    values = (each.headers.get(header, "").strip('"') for each in (*response.history, response))
    return next((value for value in values if re.fullmatch(pattern, value)), None)


def _retry_after(response: "httpx2.Response") -> float:
    from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]

    # Every reply has this header, which is a wait only once nothing of the allowance remains.
    if (limit := parse_ratelimit_headers(response.headers)) and not limit.remaining:
        return limit.reset_in_seconds
    value = response.headers.get("Retry-After", "0")
    try:
        return max(
            0.0, float(value) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
        )
    except ValueError:
        return 0
