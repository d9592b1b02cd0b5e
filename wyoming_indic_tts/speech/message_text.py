"""A message's text as it arrives, within the limits on its length."""

from ..errors import RequestError
from ..messages import Message
from ..settings import LONGEST_TEXT
from ..text.stream.asides import LONGEST_ASIDES, AsideFilter, with_reasoning_opened


class MessageText:
    def __init__(self) -> None:
        self.whole = ""
        self.without_asides = ""  # less an LLM's reasoning, tool calls and code
        self.is_complete = False
        self._filter = AsideFilter()

    def add(self, text: str) -> None:
        # JSON can carry half of a surrogate pair, which no encoder further on accepts.
        text = text[: LONGEST_TEXT + LONGEST_ASIDES + 1].encode(errors="ignore").decode()
        # Home Assistant sends a whole message as the first chunk of a stream.
        self._take(text if self.whole else with_reasoning_opened(text), final=False)

    def finish(self) -> None:
        self._take("", final=True)
        self.is_complete = True

    def _take(self, text: str, final: bool) -> None:
        parts = self._filter.feed(text, final)
        if self._filter.kept > LONGEST_TEXT:
            raise RequestError(
                Message(
                    "request.too_long",
                    "The text is over the limit of {limit:,} characters a request. Send it in several parts.",
                    limit=LONGEST_TEXT,
                )
            )
        if self._filter.dropped > LONGEST_ASIDES:
            raise RequestError(
                Message(
                    "request.too_much_reasoning",
                    "The reasoning or code in this message is over the limit of {limit:,} characters. "
                    "Turn off the language model's thinking.",
                    limit=LONGEST_ASIDES,
                )
            )
        self.whole += text
        self.without_asides += "".join(part for part in parts if isinstance(part, str))
