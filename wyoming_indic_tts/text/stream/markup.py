"""Recognise SSML, HTML and emotion tags, and work out what the SSML ones ask for."""

from dataclasses import dataclass

import regex

from ..lexicon.emotions import ALL_EMOTIONS
from ..lexicon.spans import AS_CARDINAL, AS_ORDINAL

LONGEST_TAG = 2000

_VALUE = (
    r"""(?:"(?P<value>[^"<]*+)"|'(?P<value>[^'<]*+)'|[“‘](?P<value>[^”’<]*+)[”’]|(?P<value>[\w.%+-]++))"""
)
_ATTRIBUTE = rf"\s++(?P<key>[A-Za-z][\w:-]*+)\s*+=\s*+{_VALUE}"
# No match is the start of a longer one, so a match in a stream's unfinished text is final.
TAG = regex.compile(
    rf"<(?P<closing>/)?(?P<name>[A-Za-z][A-Za-z0-9:_-]*+)(?:{_ATTRIBUTE})*+\s*+/?>"
    r"|< (?P<name>[A-Za-z]{3,10}) >|<\|[A-Za-z0-9_]++\|>|<\?xml[^<>]*+>|<!DOCTYPE[^<>]*+>|<!\[CDATA\[|<!--(?s:.*?)-->"
)
BLOCKS = frozenset({"p", "s", "br", "hr", "li", "tr", "div", "h1", "h2", "h3", "h4", "h5", "h6"})
INLINE = frozenset({"b", "i", "u", "em", "strong", "span", "emphasis", "mark", "phoneme"})
REWRITING = frozenset({"say-as", "sub", "desc", "metadata"})
STYLES = frozenset({"prosody", "lang", "voice"})
SOUNDS = frozenset({"chime", "audio"})
REASONING = frozenset({"think", "thinking", "thought", "reasoning"})
DEFAULT_SOUND = "chime"

_OTHER_SSML = "w token lexicon lookup meta"
_OTHER_HTML = (
    "a abbr article big blockquote body center cite code dd del details dl dt font footer head header html img "
    "ins kbd ol pre q section small strike summary sup table tbody td tfoot th thead title tt ul wbr"
)
_FROM_LLMS = (
    "answer response reply output result final tool_call start_of_turn end_of_turn bos eos eot pad unk"
)
# An LLM that is told of the emotion tags invents more.
_STAGE_DIRECTIONS = (
    "neutral calm excited cheerful friendly serious worried surprised fearful disgusted curious "
    "laugh laughs laughter chuckle giggle sigh sighs gasp cough yawn groan sniffle smile pause"
)
_WITHOUT_EFFECT = INLINE | {*f"{_OTHER_SSML} {_OTHER_HTML} {_FROM_LLMS}".split()}
_WITH_EFFECT = {*ALL_EMOTIONS, *BLOCKS, *REWRITING, *SOUNDS, *STYLES, "break", "speak", "urgent"}
_DELIVERY_TAG = rf"</?(?:{{}})(?:{_ATTRIBUTE})*+\s*+/?>"
_PROSODY_TAG = regex.compile(_DELIVERY_TAG.replace("{}", "prosody"), regex.I)
_SOUND_OR_URGENT = regex.compile(rf" ?(?:{_DELIVERY_TAG.replace('{}', 'urgent|chime|audio')} ?)+", regex.I)

_STRENGTHS = {"none": 0.0, "x-weak": 0.1, "weak": 0.25, "medium": 0.5, "strong": 0.75, "x-strong": 1.25}
_TIME = regex.compile(r"\s*([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)\s*(ms|s)?\s*", regex.I)
_DATE = regex.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})")


@dataclass(frozen=True)
class Tag:
    name: str
    closing: bool
    is_empty: bool
    attributes: dict[str, str]
    word: str
    """The name as it was written, if this may be no tag but a word in brackets, as `<Ravi>` is."""

    @classmethod
    def of(cls, match: regex.Match[str]) -> "Tag":
        keys = (key.lower() for key in match.captures("key"))
        attributes = dict(zip(keys, match.captures("value"), strict=False))
        written, closing, is_empty = match["name"] or "", bool(match["closing"]), match[0].endswith("/>")
        is_word = not (closing or is_empty or attributes or _names_markup(written))
        return cls(written.lower(), closing, is_empty, attributes, written if is_word else "")

    @property
    def opens(self) -> bool:
        return not self.closing and not self.is_empty

    def sound_name(self) -> str:
        """Empty if the tag asks for no sound."""
        name = (self.attributes.get("name") or self.attributes.get("src", "")).strip()
        return "" if self.closing else name or (DEFAULT_SOUND if self.name == "chime" else "")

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


def without_delivery_tags(message: str) -> str:
    """The message less its `<urgent>`, `<prosody>`, `<chime>` and `<audio>` tags."""
    return _SOUND_OR_URGENT.sub(" ", _PROSODY_TAG.sub("", message)).strip()


def _names_markup(name: str) -> bool:
    is_like_a_name = name.istitle() and len(name) > 2  # <Mark> is a person, and <mark> is HTML
    return (
        ":" in name
        or name in REASONING
        or name.lower() in _WITH_EFFECT
        or name.lower() in _STAGE_DIRECTIONS.split()
        or (name.lower() in _WITHOUT_EFFECT and not is_like_a_name)
    )
