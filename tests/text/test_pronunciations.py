import pytest

from tests.text.spoken import spoken
from wyoming_indic_tts.text.pronunciations import Entry, Pronunciations
from wyoming_indic_tts.text.reader import read_aloud

ENTRIES = [Entry("Xiaomi", "शाओमी", None), Entry("Bedroom Lamp", "பெட்ரூம் விளக்கு", "ta")]
CLEAN = "Xiaomi = शाओमी\nBedroom Lamp = பெட்ரூம் விளக்கு = ta\n"


@pytest.fixture
def book(tmp_path):
    return Pronunciations(tmp_path / "pronunciations.txt")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(" = ", "\t").encode("utf-16"),
        ("# Names\nversion = 1\n" + CLEAN.replace("= ta", "= TA_in")).encode(),
        "sep=;\nWritten;Spoken;Language\nXiaomi;शाओमी;\n;;\nBedroom Lamp;பெட்ரூம் விளக்கு;Tamil".encode(),
        '"version","1",""\n"Xiaomi","शाओमी",""\n"Bedroom Lamp","பெட்ரூம் விளக்கு","ta"'.encode(),
        '"Xiaomi = शाओमी",,\nBedroom\xa0Lamp = பெட்ரூம் விளக்கு = ta,,'.encode(),
        "language,spoken,written\n,शाओमी,Xiaomi\nta,பெட்ரூம் விளக்கு,Bedroom Lamp".encode(),
        "written\tspoken\tlanguage\tnote\nXiaomi\tशाओमी\t\ta, b\nBedroom Lamp\tபெட்ரூம் விளக்கு\tta".encode(),
    ],
)
def test_reads_the_same_however_it_was_saved(book, content):
    book.path.write_bytes(content)
    assert (book.entries(), book.faults()) == (ENTRIES, [])


def test_faulty_lines_are_named_once_and_the_rest_apply(book, caplog):
    source = f"no separator\n{CLEAN}a = b = xx\nXIAOMI = other\nRao = ???\n"
    book.save(source)
    assert book.entries() == ENTRIES
    assert [fault.partition(":")[0] for fault in book.faults()] == ["Line 1", "Line 4", "Line 5", "Line 6"]
    assert len(caplog.records) == 4
    assert book.source() == source


@pytest.mark.parametrize(
    ("content", "remedy"), [(b"version = 2\na = b", "Update"), (b"caf\xe9 = b", "UTF-8")]
)
def test_a_file_that_cannot_be_understood_is_a_fault(book, content, remedy):
    book.path.write_bytes(content)
    assert book.entries() == []
    assert remedy in book.faults()[0]


def test_changes_are_picked_up(book):
    assert (book.entries(), book.faults(), book.source()) == ([], [], "")
    for spelling in ("एक", "दो"):
        book.save(f"Rao = {spelling}")
        assert spoken("Rao आए", "hi", pronunciations=book) == f"{spelling} आए"
    book.path.unlink()
    assert spoken("Rao आए", "hi", pronunciations=book) == "Rao आए"


def test_whole_words_longest_first_and_own_language_first(book):
    book.save("Mi = मी\nMi = मि = mr\nMi Box 4 = डिब्बा\nराम = Mi\nC++ = \\1 सी")
    assert spoken("**mi box 4**, MIका, Milk, राम, रामू, C++", "hi", pronunciations=book) == (
        "डिब्बा, मीका, Milk, Mi, रामू, एक सी"
    )
    assert spoken("Mi आहे", "mr", pronunciations=book) == "मि आहे"


def test_a_respelled_name_alone_is_not_english(book):
    book.save(CLEAN)
    said = [read_aloud(text, "ta", book)[0] for text in ("Bedroom Lamp 2", "Bedroom Lamp is on")]
    assert [(each.text, each.language) for each in said] == [
        ("பெட்ரூம் விளக்கு இரண்டு", "ta"),
        ("Bedroom Lamp is on", "en"),
    ]
