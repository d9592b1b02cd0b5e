"""What is said. The sentences written here are model-labelled."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
VOICE = "hi-mio-female"
# About three seconds of speech.
CHARACTERS = 33
LANGUAGES = ("hi", "bn", "ta", "te", "ne")


@dataclass(frozen=True)
class Sentence:
    language: str
    text: str

    @property
    def voice(self) -> str:
        return f"{self.language}-mio-female"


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
# Of 55 characters each, near the longest that a first phrase can be.
REPLIES = (
    "आज शाम को तेज़ बारिश होगी इसलिए छत से कपड़े उतार लीजिए।",
    "पानी की टंकी पूरी भर गई है इसलिए मोटर बंद कर दी गयी है।",
    "बाहर की हवा आज खराब है इसलिए सब खिड़कियाँ बंद ही रखिये।",
)
ROOMS = (
    "रसोई की सारी बत्तियाँ अब बंद कर दी गई हैं।",
    "बैठक का पंखा सबसे तेज़ गति पर चला दिया है।",
    "कल सुबह के लिए छह बजे का अलार्म लगा दिया है।",
    "मुख्य दरवाज़ा बंद है और ताला लगा हुआ है।",
    "छत की टंकी भर गई है और मोटर अब बंद है।",
    "कपड़े धुल गए हैं उन्हें सूखने के लिए डालिए।",
    "बच्चों की बस मोड़ तक आ पहुँची है चलिए।",
    "गीज़र का पानी गरम हो गया है अब नहा लीजिए।",
)
BRIEFING = (
    "सुप्रभात आज सोमवार है और दिन भर धूप खिली रहेगी। "
    "दोपहर में तापमान बत्तीस डिग्री तक पहुँच सकता है। "
    "दस बजे दफ़्तर में आपकी पहली बैठक रखी गई है। "
    "बच्चों की बस आज पंद्रह मिनट देर से आने वाली है। "
    "बिजली का बिल भरने की आखिरी तारीख आज ही है। "
    "शाम को लौटते समय दूध और सब्ज़ियाँ लेते आइए।"
)
TO_PREPARE = tuple(
    f"{room} {event}।"
    for room in ("रसोई", "बड़ी बैठक", "सोने के कमरे", "बच्चों के कमरे", "पूजा घर", "ऊपर वाले बरामदे")
    for event in (
        "की बत्ती बंद कर दी गई है",
        "की खिड़की बहुत देर से खुली हुई है",
        "में धुआँ दिखा है तुरंत जाकर देख लीजिए",
        "का पंखा अभी तक चल रहा है",
    )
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


ANNOUNCEMENTS = announcements(SHARED / "data/announcements.tsv")


def short_sentence(number: int) -> Sentence:
    """For a round. Each language has its turn."""
    return three_seconds_each(ANNOUNCEMENTS)[number % len(LANGUAGES)]
