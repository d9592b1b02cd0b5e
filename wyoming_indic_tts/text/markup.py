"""Recognise SSML, HTML and emotion tags, and work out what the SSML ones ask for."""

from dataclasses import dataclass

import regex

LONGEST_TAG = 2000
AS_ORDINAL = "\ue000"
AS_CARDINAL = "\ue001"
"""Private-use characters that carry `<say-as>` to the number rules, placed straight after the number."""

_VALUE = r"""(?:"(?P<value>[^"<]*+)"|'(?P<value>[^'<]*+)'|(?P<value>[\w.%-]++))"""
_ATTRIBUTE = rf"\s++(?P<key>[A-Za-z][\w:-]*+)\s*+=\s*+{_VALUE}"
# No match is the start of a longer one, so a match in a stream's unfinished text is final.
TAG = regex.compile(
    rf"<(?P<closing>/)?(?P<name>[A-Za-z][A-Za-z0-9:_-]*+)(?:{_ATTRIBUTE})*+\s*+/?>"
    r"|< (?P<name>[A-Za-z]{3,10}) >|<\|[A-Za-z0-9_]++\|>|<\?xml[^<>]*+>|<!DOCTYPE[^<>]*+>|<!\[CDATA\[|<!--(?s:.*?)-->"
)
BLOCKS = frozenset({"p", "s", "br", "hr", "li", "tr", "div", "h1", "h2", "h3", "h4", "h5", "h6"})
INLINE = frozenset({"b", "i", "u", "em", "strong", "span", "emphasis", "prosody", "mark", "phoneme"})
REWRITING = frozenset({"say-as", "sub", "desc", "metadata"})

_STRENGTHS = {"none": 0.0, "x-weak": 0.1, "weak": 0.25, "medium": 0.5, "strong": 0.75, "x-strong": 1.25}
_TIME = regex.compile(r"\s*([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)\s*(ms|s)?\s*", regex.I)
_DATE = regex.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})")


@dataclass(frozen=True)
class Tag:
    name: str
    closing: bool
    attributes: dict[str, str]

    @classmethod
    def of(cls, match: regex.Match[str]) -> "Tag":
        keys = (key.lower() for key in match.captures("key"))
        attributes = dict(zip(keys, match.captures("value"), strict=False))
        return cls((match["name"] or "").lower(), bool(match["closing"]), attributes)

    def break_seconds(self) -> float:
        if time := _TIME.fullmatch(self.attributes.get("time", "")):
            return float(time[1]) / (1 if (time[2] or "").lower() == "s" else 1000)
        return _STRENGTHS.get(self.attributes.get("strength", ""), _STRENGTHS["medium"])

    def rewrite(self, content: str) -> str:
        """What to say for the content of one of the `REWRITING` elements."""
        if self.name == "sub":
            return self.attributes.get("alias", content)
        if self.name != "say-as":
            return ""
        match self.attributes.get("interpret-as", "").lower():
            case "characters" | "spell-out" | "verbatim" | "digits" | "telephone":
                spelled = regex.findall(r"(?=[\p{L}\d+])\X", content.upper())
                return f" {' '.join(spelled)} "
            case "ordinal":
                return regex.sub(r"(?<=\d)\s*$", AS_ORDINAL, content)
            case "cardinal" | "number":
                return regex.sub(r"(?<=\d)\s*$", AS_CARDINAL, content)
            case "date" if self.attributes.get("format") == "mdy":
                return _DATE.sub(r"\2/\1/\3", content)
        return content
