"""Decide which sentence each emotion tag belongs to.

A tag inside a sentence is that sentence's. A tag between two sentences leads the second, unless the line
turns out to be written as the model card writes it, with each tag after its sentence's closing mark.
"""

from dataclasses import dataclass, field


@dataclass
class Tagging:
    emotions: list[str | None] = field(default_factory=list)
    """The emotion of each sentence so far."""
    _waiting: str | None = None
    _waiting_could_trail: bool = False
    _inside: str | None = None
    _line_has_sentence: bool = False
    _movable: int = 0
    """How many of the last sentences hold a tag that could instead trail the sentence before."""
    _opened_at: dict[str, int] = field(default_factory=dict)

    def open_tag(self, name: str, inside: bool) -> None:
        self._opened_at[name] = len(self.emotions)
        if self._waiting_could_trail:
            self._trail()
        if inside:
            self._inside = name
        else:
            self._waiting, self._waiting_could_trail = name, self._line_has_sentence

    def close_tag(self, name: str, inside: bool) -> None:
        """`</happy>` stretches its tag over all the sentences that the pair encloses."""
        start = self._opened_at.pop(name, None)
        if start is not None:
            self.emotions[start:] = [emotion or name for emotion in self.emotions[start:]]
            self._movable = 0
            if inside:
                self._inside = self._inside or name

    def add_sentence(self) -> None:
        can_take_tag = self._movable > 0 or self.emotions[-1:] == [None]
        self._movable = self._movable + 1 if self._waiting_could_trail and can_take_tag else 0
        self.emotions.append(self._inside or self._waiting)
        self._inside = self._waiting = None
        self._waiting_could_trail, self._line_has_sentence = False, True

    def end_line(self) -> None:
        if self._waiting_could_trail:
            self._trail()
        self._line_has_sentence = False

    def if_ended_here(self, index: int) -> str | None:
        """The emotion that a sentence would have if no more words came."""
        if not self._waiting or index < self._first_to_change():
            return self.emotions[index]
        return self.emotions[index + 1] if index + 1 < len(self.emotions) else self._waiting

    def _first_to_change(self) -> int:
        return len(self.emotions) - 1 - self._movable

    def _trail(self) -> None:
        del self.emotions[self._first_to_change()]
        self.emotions.append(self._waiting)
        self._waiting, self._waiting_could_trail, self._movable = None, False, 0
