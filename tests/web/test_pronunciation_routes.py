"""Editing the pronunciations from several devices loses nothing unasked."""

import asyncio
import json
from types import SimpleNamespace

import pytest

from tests.web.serving import Worded
from wyoming_indic_tts.text.pronunciations.saved import Pronunciations
from wyoming_indic_tts.web.forms import ConflictError
from wyoming_indic_tts.web.pronunciations import PronunciationRoutes

BEGUN = "Mi = मी\nOppo = ओप्पो\nRao = राव\n"


@pytest.fixture
def book(tmp_path):
    book = Pronunciations(tmp_path / "pronunciations.txt")
    book.save(BEGUN)
    return book


def post(book, path="", **fields):
    async def body():
        return fields

    routes = PronunciationRoutes(SimpleNamespace(pronunciations=book)).routes()
    [route] = [each for each in routes if (each.method, each.path) == ("POST", f"/api/pronunciations{path}")]
    reply = asyncio.run(route.handler(SimpleNamespace(json=body)))
    return json.loads(reply.body, object_hook=Worded.if_message)


def spellings(book):
    return {entry.written: entry.spoken for entry in book.entries()}


def test_saving_keeps_what_was_added_changed_and_removed_meanwhile(book):
    book.save("Mi = मी\nOppo = ओपो\n# next door\nJha = झा\nnot an entry\n")
    reply = post(book, source=f"# mine\n{BEGUN}Ali = अली\n".replace("मी", "एमआई"), basedOn=BEGUN)
    assert spellings(book) == {"Mi": "एमआई", "Oppo": "ओपो", "Ali": "अली", "Jha": "झा"}
    assert sorted(reply["takenOver"]) == ["Jha", "Oppo", "Rao"]
    assert {"# mine", "# next door", "not an entry"} <= set(book.source().splitlines())


@pytest.mark.parametrize("mine", ["Mi = एमआई\n", ""])
def test_a_name_that_both_changed_is_named_before_it_is_overwritten(book, mine):
    book.add("Mi", "माई")
    book.add("Jha", "झा")
    edit = {"source": BEGUN.replace("Mi = मी\n", mine), "basedOn": BEGUN}
    with pytest.raises(ConflictError, match=r"too: Mi\."):
        post(book, **edit)
    assert spellings(book)["Mi"] == "माई"
    post(book, **edit, overwrite=True)
    assert (spellings(book).get("Mi"), spellings(book)["Jha"]) == ("एमआई" if mine else None, "झा")


def test_a_save_that_is_sent_twice_changes_nothing_more(book):
    book.add("Jha", "झा")
    first, second = (post(book, source=f"{BEGUN}Ali = अली\n", basedOn=BEGUN) for _ in range(2))
    assert first["source"] == second["source"]


@pytest.mark.parametrize("emptied", ["", " \n", "# none\n", "x"])
def test_an_emptied_editor_asks_and_the_list_can_be_brought_back(book, emptied):
    with pytest.raises(ConflictError, match="holds no pronunciation"):
        post(book, source=emptied, basedOn=BEGUN, overwrite=True)
    assert book.source() == BEGUN
    assert post(book, source=emptied, basedOn=BEGUN, empty=True)["lastGood"] == BEGUN
    restarted = Pronunciations(book.path)
    assert (restarted.entries(), restarted.last_good_source()) == ([], BEGUN)


def test_entries_that_were_deleted_one_by_one_are_not_offered_back(book):
    replies = [post(book, "/remove", written=name) for name in ("Mi", "Oppo", "Rao")]
    assert (replies[-1]["entries"], replies[-1]["lastGood"]) == ([], None)


@pytest.mark.parametrize(
    ("choice", "in_hindi", "kept"), [("replace", "शाओमी", []), ("keep", "ज़ायोमी", ["hi"])]
)
def test_an_entry_for_every_language_asks_about_an_older_one_for_hindi(book, choice, in_hindi, kept):
    book.add("xiaomi", "ज़ायोमी", "hi")
    before = book.source()
    with pytest.raises(ConflictError, match="ज़ायोमी"):
        post(book, "/add", written="Xiaomi", spoken="शाओमी")
    assert book.source() == before
    reply = post(book, "/add", written="Xiaomi", spoken="शाओमी", exceptions=choice)
    assert (book.apply("Xiaomi", "hi"), book.apply("Xiaomi", "mr")) == (in_hindi, "शाओमी")
    assert reply["except"] == reply["entries"][-1]["except"] == kept
