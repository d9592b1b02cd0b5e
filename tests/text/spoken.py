import csv
import unicodedata

from wyoming_indic_tts.text.reader import read_aloud


def spoken(text, language, **options):
    return " ".join(texts(text, language, **options))


def texts(text, language, **options):
    return [sentence.text for sentence in read_aloud(text, language, **options)]


def nfc(text):
    return unicodedata.normalize("NFC", text)


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
