import errno
import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.text.spoken import spoken
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.text.pronunciations import saved as pronunciations
from wyoming_indic_tts.text.pronunciations.list_file import (
    checked_entry,
    parse_list,
    with_entry,
    without_entry,
)
from wyoming_indic_tts.text.pronunciations.saved import Entry, Pronunciations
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


def test_under_a_header_its_separator_comes_first_and_an_equation_keeps_its_order(book):
    book.save("spoken,written,language\nए बी,A;B,\nXiaomi = शाओमी\n")
    assert book.entries() == [Entry("A;B", "ए बी", None), ENTRIES[0]]


def test_a_faulty_line_is_quoted(book):
    book.save(f"{CLEAN}Rao राव\n{'x' * 500}")
    short, long = book.faults()
    assert short.startswith("Line 3: “Rao राव”") and len(long) < 200


def test_adding_a_name_again_changes_its_spelling_and_nothing_else(book):
    book.save("# Ours\r\nXiaomi = ज़ायोमी # the lamp\r\nbad line\r\nXIAOMI = other\r\nXiaomi = சாவோமி = ta")
    assert book.add("xiaomi", "शाओमी") == Entry("Xiaomi", "ज़ायोमी", None)
    assert book.source() == "# Ours\r\nxiaomi = शाओमी # the lamp\r\nbad line\r\nXiaomi = சாவோமி = ta"
    assert book.add("Rao", "राव", "hi-IN") is None
    book.remove("XIAOMI", "ta")
    book.remove("Nobody")
    assert book.source() == "# Ours\r\nxiaomi = शाओमी # the lamp\r\nbad line\r\nRao = राव = hi\r\n"


def test_two_writers_keep_each_others_entries(book):
    other = Pronunciations(book.path)
    assert book.entries() == other.entries() == []
    book.add("Xiaomi", "शाओमी")
    other.add("Bedroom Lamp", "பெட்ரூம் விளக்கு", "ta")
    assert book.entries() == ENTRIES and book.source() == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_spreadsheets_file_keeps_its_form(book, encoding):
    book.path.write_bytes("spoken,written,language,note\r\nरओ,Rao,,next door\r\n".encode(encoding))
    book.add("Rao", "राव")
    book.add("Mi", "मी", "mr")
    expected = "spoken,written,language,note\r\nराव,Rao,,next door\r\nमी,Mi,mr\r\n"
    assert book.path.read_bytes() == expected.encode(encoding)


HEADERS = ["", "spoken,written,language\n", "language\tspoken\twritten\n", "written;spoken;note\n", "a|b"]
CELLS = st.text(' "#=,;|\\\t\n1aक✅', min_size=1, max_size=6)


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.sampled_from(HEADERS), CELLS, CELLS, st.sampled_from([None, "ta"]))
@example("", "#1 Son", "बड़ा बेटा", None)
@example(HEADERS[1], "Room # 2", "a, b", "ta")
def test_whatever_is_added_is_read_back_as_it_was_given(header, written, spelling, language):
    entry = checked_entry(written + "x", spelling + "y", language)
    changed = with_entry(with_entry(header, replace(entry, spoken="old")), entry)
    assert list(parse_list(changed).entries.values()) == [*parse_list(header).entries.values(), entry]
    assert len(parse_list(without_entry(changed, entry.written, language)).entries) == (header == "a|b")


def test_a_number_sign_starts_a_name_only_before_a_number_in_an_entry(book):
    book.save("#1 Son = बड़ा बेटा\n#2 is a comment\n#Rao = राव\n\\#tag = टैग")
    assert (book.apply("#1 Son, Rao, #tag", "hi"), book.faults()) == ("बड़ा बेटा, Rao, टैग", [])
    assert spoken("#1 Son आया", "hi", pronunciations=book) == "बड़ा बेटा आया"


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (("Rao", " ", "ml"), "Give both"),
        (("\u200b", "राव"), "Give both"),
        (("Rao", "???"), "no letters"),
        (("Rao", "a" * 201), "200"),
        (("Rao", "राव", "xx"), "not a supported language"),
        (("version", "2"), "header or version"),
        (("spoken", "written"), "header or version"),
    ],
)
def test_a_bad_entry_is_refused_and_changes_nothing(book, entry, reason):
    book.save(CLEAN)
    with pytest.raises(RequestError, match=reason):
        book.add(*entry)
    assert book.source() == CLEAN


@pytest.mark.parametrize(
    "damaged", [CLEAN.encode().replace(b"Lamp", b"L\xffmp"), bytes(96), b"version = 2\n"], ids=range(3)
)
def test_the_last_good_list_outlives_damage_and_a_restart(book, damaged):
    book.save(CLEAN)
    assert book.entries() == ENTRIES
    book.path.write_bytes(damaged)
    for each in (book, Pronunciations(book.path)):
        assert each.entries() == ENTRIES and "last good list" in each.faults()[0]
    with pytest.raises(RequestError, match="Nothing was changed"):
        book.add("Rao", "राव")
    assert book.path.read_bytes() == damaged
    book.save("Rao = राव")
    assert (book.entries(), book.faults()) == ([Entry("Rao", "राव", None)], [])


def test_a_file_that_an_editor_has_only_just_emptied_is_not_yet_believed(book, monkeypatch):
    monkeypatch.setattr(pronunciations, "SAVING_SECONDS", 600)
    book.save(CLEAN)
    assert book.entries() == ENTRIES
    book.path.write_bytes(b"")
    assert book.entries() == ENTRIES
    os.utime(book.path, (0, 0))
    assert book.entries() == []
    book.add("Rao", "राव")
    assert book.entries()
    book.remove("Rao")
    assert book.entries() == []


def test_with_no_earlier_list_a_bad_byte_costs_only_its_line(book):
    book.path.write_bytes(CLEAN.encode() + b"caf\xe9 = b\n")
    assert book.entries() == ENTRIES and book.source().endswith("caf\ufffd = b\n")
    assert "Line 3 " in book.faults()[0] and "last good" not in book.faults()[0]


def test_a_failed_read_keeps_the_list_and_is_tried_again(book, monkeypatch, caplog):
    def fail(*_, **__):
        raise OSError(errno.EMFILE, "Too many open files")

    book.save(CLEAN)
    book.entries()
    book.save(f"{CLEAN}Rao = राव")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", fail)
        entries, faults = book.entries(), book.faults()
    assert entries == ENTRIES and "Too many open files. The last good" in faults[0]
    assert (len(book.entries()), book.faults(), len(caplog.records)) == (3, [], 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("लाइट: ✅", "लाइट: ठीक"),
        ("✅", "ठीक"),
        ("लाइट✅✅पंखा 🎉", "लाइट ठीक ठीक पंखा"),
        ("माँ को ❤ और ❤️", "माँ को प्यार और प्यार"),
        ("वाह 👍🏽", "वाह बढ़िया"),
        ("जय 🇮🇳 🇫🇮🇳🇴", "जय भारत"),
    ],
)
def test_an_entry_can_name_an_emoji(book, text, expected):
    for emoji, word in (("✅", "ठीक"), ("❤️", "प्यार"), ("👍", "बढ़िया"), ("🇮🇳", "भारत")):
        book.add(emoji, word)
    assert spoken(text, "hi", pronunciations=book) == expected
