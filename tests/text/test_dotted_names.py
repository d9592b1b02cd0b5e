import pytest

from wyoming_indic_tts.text.pronunciations.saved import Pronunciations
from wyoming_indic_tts.text.reader import SentenceReader


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Md. Ali is here. Go.", ["Mohammed Ali is here.", "Go."]),
        ("Ask pt.  jha", ["Ask Pandit Jha"]),
        ("मो. अली आए हैं।", ["मोहम्मद अली आए हैं।"]),
        ("Open Yahoo! Mail now", ["Open Yahoo mail now"]),
        ("Call Ram. Kumar is out.", ["Call Ram.", "Kumar is out."]),
        ("Call Ram. Kaka is out.", ["Call Ramu Kaka is out."]),
    ],
)
def test_a_name_with_a_mark_in_it_is_respelled_however_it_arrives(tmp_path, text, said):
    path = tmp_path / "pronunciations.txt"
    names = "Md. Ali = Mohammed Ali\nPt. Jha = Pandit Jha\nमो. अली = मोहम्मद अली\n"
    path.write_text(f"{names}Yahoo! Mail = Yahoo mail\nRam. Kaka = Ramu Kaka\n", encoding="utf-8")
    for chunks in ([text], text):
        reader = SentenceReader("en", Pronunciations(path))
        sentences = [sentence for chunk in chunks for sentence in reader.feed(chunk)] + reader.finish()
        assert [sentence.text for sentence in sentences] == said
