"""What a household's own OmniVoice voice may be made from: design words, or a short recording."""

import re
from collections.abc import Mapping

from ...errors import RequestError
from ...messages import Message

# Every pass reads the whole reference, so a longer one slows every reply. Upstream advises 3 to 10 s.
LONGEST_REFERENCE_SECONDS = 15.0
# Far more than can be said in that time. It bounds the prompt, and with it the memory.
LONGEST_TRANSCRIPT_CHARACTERS = 400

_ACCENTS = "american australian british canadian chinese indian japanese korean portuguese russian"
DESIGN_WORDS: Mapping[str, tuple[str, ...]] = {
    "gender": ("female", "male"),
    "age": ("child", "teenager", "young adult", "middle-aged", "elderly"),
    "pitch": tuple(f"{level} pitch" for level in ("very low", "low", "moderate", "high", "very high")),
    "style": ("whisper",),
    "accent": tuple(f"{country} accent" for country in _ACCENTS.split()),  # heard in English only
}


def _spelling(word: str) -> str:
    return " ".join(word.casefold().replace("-", " ").split())


def parse_description(text: str) -> str:
    """The model's instruct string for comma-separated design words, in any order and letter case."""
    known = {_spelling(word): (group, word) for group, words in DESIGN_WORDS.items() for word in words}
    valid = "; ".join(f"{group}: {', '.join(words)}" for group, words in DESIGN_WORDS.items())
    remedy = Message(
        "omni.design_remedy",
        "Give at most one word of each group, with commas between. {words}.",
        words=valid[0].upper() + valid[1:],
    )
    chosen: dict[str, str] = {}
    for item in filter(None, (item.strip() for item in re.split(r"[,;\n，،]", text))):
        if _spelling(item) not in known:
            raise RequestError(
                Message(
                    "omni.unknown_word",
                    "OmniVoice does not know the design word {word!r}. {remedy}",
                    word=item[:40],
                    remedy=remedy,
                )
            )
        group, word = known[_spelling(item)]
        if chosen.setdefault(group, word) != word:
            raise RequestError(
                Message(
                    "omni.two_words",
                    "A voice has one {group}: choose {one!r} or {other!r}.",
                    group=group,
                    one=chosen[group],
                    other=word,
                )
            )
    if not chosen:
        raise RequestError(Message("omni.no_words", "The description is empty. {remedy}", remedy=remedy))
    return ", ".join(chosen[group] for group in DESIGN_WORDS if group in chosen)
