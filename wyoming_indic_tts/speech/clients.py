"""What the front doors on the network allow a client, and what they tell it when the server stops."""

from ..errors import PlainError
from ..messages import Message

LARGEST_DATA = 256_000  # bytes of one request
UNREAD_SECONDS = 120  # for which a client may read nothing


class ShuttingDown(PlainError):
    code = "shutting-down"

    def __init__(self) -> None:
        super().__init__(
            Message("request.shutting_down", "The server is shutting down. Try again when it is back.")
        )
