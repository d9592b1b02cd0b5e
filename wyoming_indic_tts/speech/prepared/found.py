"""What a home is expected to say, as it was found in Home Assistant."""

from dataclasses import dataclass

from ...messages import Message


@dataclass(frozen=True)
class FoundSentence:
    text: str  # as Home Assistant would send it, with its emotion tag if it has one
    voice_id: str
    rank: int  # the lowest is made first, and is the last to be left out

    @property
    def key(self) -> tuple[str, str]:
        """One text in one voice is one sentence, whatever its rank."""
        return self.text, self.voice_id


@dataclass(frozen=True)
class FoundMessage:
    source: str  # the name of the automation or script; it may be a `Message`
    text: str  # as the configuration writes it
    voice_id: str
    sentences: tuple[FoundSentence, ...]
    reason: Message | None = None  # why some or all of it cannot be known ahead
