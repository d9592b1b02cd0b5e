"""What the contenders are asked to say."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

# About three seconds of speech.
CHARACTERS = 33
LANGUAGES = ("hi", "bn", "ta", "te", "ne")


@dataclass(frozen=True)
class Sentence:
    language: str
    text: str


# Model-labelled.
OWN = (
    Sentence("hi", "रसोई की बत्ती बंद कर दी गई है"),
    Sentence("bn", "শোবার ঘরের পাখা চালু করা হয়েছে"),
    Sentence("ta", "முன் கதவு இன்னும் திறந்து உள்ளது"),
    Sentence("te", "వంటగది దీపం ఆపివేయబడింది"),
    Sentence("ne", "भान्साको बत्ती बन्द गरिएको छ"),
    Sentence("hi", "बैठक का पंखा चालू कर दिया"),
    Sentence("hi", "दरवाज़ा बंद कर दिया"),
)
LONG = (
    "कल सुबह तेज़ बारिश होने की संभावना है इसलिए छत से सारे कपड़े उतार लीजिए और सोने से पहले घर की सभी "
    "खिड़कियाँ बंद कर दीजिए।"
)


def announcements(path: Path) -> list[Sentence]:
    """Those that are one phrase in one script, and are spoken as they are written."""
    if not path.exists():
        return list(OWN)
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [Sentence(row["language"], row["text"]) for row in rows if not re.search("[!-~]", row["text"])]


def three_seconds_each(sentences: list[Sentence]) -> list[Sentence]:
    return [
        min((s for s in sentences if s.language == language), key=lambda s: abs(len(s.text) - CHARACTERS))
        for language in LANGUAGES
    ]
