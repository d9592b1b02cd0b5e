"""Sentences for a user that the page can show in the household's language."""

from functools import partial
from typing import Any, Self


class Message(str):
    """The English of the log and the command line, with the code and values that translate it.

    `template` has a `{name}` for each value. A value is text, a number or another `Message`.
    The page's wording of each code is in `web/messages/`.
    """

    code: str
    template: str
    values: dict[str, Any]

    def __new__(cls, code: str, template: str, /, **values: object) -> Self:
        message = super().__new__(cls, template.format(**values))
        message.code, message.template, message.values = code, template, values
        return message

    def __str__(self) -> str:
        """Return itself, so that `str(error)` keeps the code."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Message, self.code, self.template, **self.values), ()
