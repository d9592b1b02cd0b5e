"""Every message of the server that the page can show has a household's words, in each of its languages."""

import ast
import errno
import json
import os
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from string import Formatter
from urllib.parse import unquote

import pytest

from tests.support.paths import ROOT
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.messages import Message
from wyoming_indic_tts.web.forms import json_response, message_header
from wyoming_indic_tts.web.wording import BLANK, PAGE_LANGUAGES, WORDING_FILES, worded

PACKAGE = ROOT / "wyoming_indic_tts"
NEVER_ON_THE_PAGE = {"addon", "cli", "openai_api", "server", "serve.py", "__main__.py", "messages.py"}
EXEMPTION = "# not on the page"
SOURCES = sorted(
    str(file.relative_to(PACKAGE)) for file in PACKAGE.rglob("*.py") if file.name != "messages.py"
)
ENTRIES = {file.name: tomllib.loads(file.read_text()) for file in WORDING_FILES}
WORDING = {code: entry for entries in ENTRIES.values() for code, entry in entries.items()}
TRANSLATED = set(PAGE_LANGUAGES) - {"en"}
# An add-on's user has no shell: a flag, a command, a variable, a path or a blank for one.
FOR_ENGINEERS = re.compile(
    r"(?<![\w-])--[a-z]|`|wyoming-indic-tts [a-z]|pip install|\b[A-Z]+_[A-Z_]+\b|(?<![\w<>/:}])[~.]?/[a-z]+"
    r"|\{(\w+_)?(path|dir)\}|KL divergence|look-ahead"
)


@cache
def nodes_of(source):
    return list(ast.walk(ast.parse((PACKAGE / source).read_text())))


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def is_message(node):
    return isinstance(node, ast.Call) and name_of(node.func) == "Message"


@cache
def error_classes():
    classes = [node for source in SOURCES for node in nodes_of(source) if isinstance(node, ast.ClassDef)]
    names = {"PlainError"}
    while more := {each.name for each in classes if names & set(map(name_of, each.bases))} - names:
        names |= more
    return names


def has_words(template):
    return any(re.search("[A-Za-z]", text) for text, *_ in Formatter().parse(template))


def faults_of_message(call):
    if len(call.args) != 2 or not all(isinstance(each, ast.Constant) for each in call.args):
        yield "a Message needs a literal code and a literal template"
        return
    code, template = (each.value for each in call.args)
    values = {each.arg for each in call.keywords}
    blanks = {name for _, name, _, _ in Formatter().parse(template) if name is not None}
    if unknown := blanks - values:
        yield f"{code}: the template's blanks {sorted(unknown)} are not among its named values"
    entry = WORDING.get(code, {})
    if has_words(template) and (missing := TRANSLATED - entry.keys()):
        yield f"{code}: no {sorted(missing)} in web/messages/"
    for language, wording in entry.items():
        if unknown := set(BLANK.findall(wording)) - values:
            yield f"{code}: the {language} blanks {sorted(unknown)} are not among its values"
    if "en" not in entry and (found := FOR_ENGINEERS.search(template)):
        yield f"{code}: has {found[0]!r}, so it needs an `en` in a household's words"


def is_plain_text(node, assigned):
    """Whether the expression can be seen to give a str that has lost, or never had, a code."""
    match node:
        case ast.Constant(str(text)):
            return bool(text)
        case ast.JoinedStr() | ast.BinOp(op=ast.Add() | ast.Mod()):
            return True
        case ast.Call(ast.Attribute(attr="join" | "format" | "capitalize" | "strip")):
            return True
        case ast.IfExp(_, one, other):
            return is_plain_text(one, assigned) or is_plain_text(other, assigned)
        case ast.BoolOp(_, values):
            return any(is_plain_text(each, assigned) for each in values)
        case ast.Name(name) if name in assigned:
            return all(is_plain_text(each, {}) for each in assigned[name])
    return False


def shown_texts(nodes):
    """Each call that hands the page a text, with that text."""
    for node in nodes:
        if isinstance(node, ast.ClassDef) and node.name in error_classes():
            for call in ast.walk(node):
                if isinstance(call, ast.Call) and name_of(call.func) == "__init__":
                    yield from ((call, text) for text in call.args[:1])
        elif isinstance(node, ast.Call):
            if name_of(node.func) in {*error_classes(), "error_response", "progress"}:
                yield from ((node, text) for text in node.args[:1] if name_of(node.func) not in own_wording())
            elif name_of(node.func) == "CheckResult":
                yield from ((node, text) for text in node.args[2:3])


@cache
def own_wording():
    """The errors that make their message themselves, from what they are given."""
    return {
        node.name
        for source in SOURCES
        for node in nodes_of(source)
        if isinstance(node, ast.ClassDef) and any(map(is_message, ast.walk(node)))
    }


def faults_of_source(source):
    nodes, lines = nodes_of(source), (PACKAGE / source).read_text().splitlines()
    for call in filter(is_message, nodes):
        yield from (f"{source}:{call.lineno}: {fault}" for fault in faults_of_message(call))
    if source.split("/")[0] in NEVER_ON_THE_PAGE:
        return
    assigned = {}
    for node in nodes:
        if isinstance(node, ast.Assign | ast.NamedExpr):
            target = node.target if isinstance(node, ast.NamedExpr) else node.targets[0]
            assigned.setdefault(name_of(target), []).append(node.value)
    for call, text in shown_texts(nodes):
        is_exempt = any(EXEMPTION in line for line in lines[call.lineno - 1 : call.end_lineno])
        if is_plain_text(text, assigned) and not is_exempt:
            yield f"{source}:{call.lineno}: {name_of(call.func)} is given plain text, not a Message"


def assert_none(faults):
    if faults := list(faults):
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize("source", SOURCES)
def test_what_the_page_can_show_is_translated(source):
    assert_none(faults_of_source(source))


@cache
def used_codes():
    calls = (node for source in SOURCES for node in nodes_of(source) if is_message(node))
    return {getattr(call.args[0], "value", None) for call in calls}


def faults_of_entry(code, entry):
    if code not in used_codes():
        yield "no Message has this code"
    if sum(code in entries for entries in ENTRIES.values()) > 1:
        yield "another file words it too"
    for language, wording in entry.items():
        if language not in PAGE_LANGUAGES or not isinstance(wording, str):
            yield f"{language} is not one of the page's languages (is the code in quotes?)"
        elif found := FOR_ENGINEERS.search(wording) or re.search(r"\{\w+[:!][^}|]{1,4}\}", wording):
            yield f"the {language} has {found[0]!r}"
        elif (
            language != "en" and wording.isascii() and re.search("[a-z]{2} [a-z]{2}", BLANK.sub("", wording))
        ):
            yield f"the {language} is in English"


@pytest.mark.parametrize("file", ENTRIES)
def test_each_entry_is_used_and_is_in_a_households_words(file):
    assert_none(
        f"{file}: {code}: {fault}"
        for code, entry in ENTRIES[file].items()
        for fault in faults_of_entry(code, entry)
    )


def test_a_message_is_translated_wherever_it_is_in_a_reply():
    @dataclass
    class Row:
        problems: tuple

    inner = Message("page.no-upload", "Make a recording, or choose a file.")
    outer = Message("test.unworded", "{name!r}, {size:.1f}: {cause}", name="{cause}", size=1.26, cause=inner)
    reply = json.loads(json_response({"rows": [Row((str(RequestError(outer)), "typed"))]}).body)
    message, typed = reply["rows"][0]["problems"]
    assert message["en"] == "“{cause}”, 1.3: Make a recording, or choose a file."
    assert message["hi"] == "“{cause}”, 1.3: रिकॉर्ड करें, या कोई फ़ाइल चुनें।"
    assert (message["code"], message["logged"], typed) == ("test.unworded", outer, "typed")


def test_languages_speakers_and_the_systems_errors_are_translated_inside_a_message():
    values = {"language": "ta", "speaker": "Piper Maya", "cause": os.strerror(errno.ENOSPC), "name": "Female"}
    message = Message("test.unworded", "{language}, {speaker}, {cause}, {name}", **values)
    assert worded(message, "hi") == "तमिल, Piper माया, डिस्क भर गई है, Female"


def test_a_message_in_a_header_is_short_enough_for_a_proxy():
    header = message_header(Message("page.disk", "{cause}", cause="भरी " * 5000))
    assert len(header) < 8000
    assert json.loads(unquote(header))["hi"].startswith("सर्वर की डिस्क")
