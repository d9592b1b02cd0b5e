"""Saving an edited list of pronunciations without undoing what was changed while it was being edited."""

from dataclasses import dataclass

from ...errors import RequestError
from .list_file import Entry, Key, parse_list, with_entry, without_entry


@dataclass(frozen=True)
class Merge:
    source: str
    taken_over: list[str]  # the names whose change elsewhere is kept
    disputed: list[str]  # the names that both changed; `source` has the editor's spelling


def merged(based_on: str, edited: str, present: str) -> Merge:
    """Apply to `edited` each change that turned `based_on` into `present`."""
    if present == based_on:
        return Merge(edited, [], [])
    before, ours, theirs = _entries(based_on), parse_list(edited).entries, parse_list(present).entries
    source, taken_over, disputed = edited, [], []
    for key, entry in (before | theirs).items():
        old, our, their = (each.get(key) and each[key].spoken for each in (before, ours, theirs))
        if their in (old, our):
            continue
        if our != old:
            disputed.append(entry.written)
            continue
        source = with_entry(source, entry) if their else without_entry(source, entry.written, entry.language)
        taken_over.append(entry.written)
    return Merge(_with_new_notes(source, based_on, present), taken_over, disputed)


def _entries(source: str) -> dict[Key, Entry]:
    try:
        return parse_list(source).entries
    except RequestError:  # the editor began from a list of a newer version
        return {}


def _with_new_notes(source: str, based_on: str, present: str) -> str:
    """Append the comments and faulty lines that were added elsewhere, since somebody typed those too."""
    known = {*based_on.splitlines(), *source.splitlines()}
    faulty = {line.number for line in parse_list(present).faulty_lines}
    notes = [
        line
        for number, line in enumerate(present.splitlines(), start=1)
        if line not in known and (number in faulty or line.startswith("# "))
    ]
    return "\n".join([*source.splitlines(), *notes, ""]) if notes else source
