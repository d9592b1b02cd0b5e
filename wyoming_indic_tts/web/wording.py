"""A `Message` in each of the page's languages, from the files in `messages/`."""

import re
import tomllib
from pathlib import Path
from string import Formatter

from ..messages import Message
from ..text.lexicon.languages import LANGUAGES

BLANK = re.compile(r"\{([a-z_]\w*)\}", re.ASCII)
WORDING_FILES = sorted(Path(__file__).with_name("messages").glob("*.toml"))
_WORDING: dict[str, dict[str, str]] = {
    code: entry for file in WORDING_FILES for code, entry in tomllib.loads(file.read_text("utf-8")).items()
}
_VALUES = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))
NAMES: dict[str, dict[str, str]] = _VALUES["names"]
_CAUSES: dict[str, dict[str, str]] = _VALUES["causes"]
PAGE_LANGUAGES = sorted(file.stem for file in Path(__file__).with_name("static").glob("words/*.json"))


def worded(message: Message, language: str) -> str:
    """Return the message as a household reads it, with each value formatted as in the source's template."""
    parts = list(Formatter().parse(message.template))
    formats = {name: spec or "" for _, name, spec, _ in parts}

    def filled(name: str) -> str:
        value = message.values[name]
        if isinstance(value, Message):
            return worded(value, language)
        return _translated(name, format(value, formats.get(name, "")), language)

    entry = _WORDING.get(message.code, {})
    if wording := entry.get(language) or entry.get("en"):
        return BLANK.sub(lambda blank: filled(blank[1]), wording)
    return "".join(
        text + (f"“{filled(name)}”" if conversion == "r" else filled(name)) if name else text
        for text, name, _, conversion in parts
    )


def _translated(name: str, value: str, language: str) -> str:
    names = NAMES.get(language, {})
    if name == "language":
        english = LANGUAGES[value].name if value in LANGUAGES else value
        return names.get(english, english)
    if name == "speaker":  # alone, or after its engine's title
        engine, space, speaker = value.rpartition(" ")
        return engine + space + names.get(speaker, speaker)
    return _CAUSES.get(language, {}).get(value, value)


def in_every_language(message: Message) -> dict[str, str]:
    """The form in which the browser gets it. `logged` is what the log says, for a bug report."""
    wordings = {language: worded(message, language) for language in PAGE_LANGUAGES}
    return {"code": message.code, "logged": message, **wordings}
