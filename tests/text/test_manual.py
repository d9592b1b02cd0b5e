from pathlib import Path

import regex

from tests.text.spoken import nfc, spoken


def test_the_examples_in_the_manual_are_true():
    manual = (Path(__file__).parents[2] / "docs" / "text.md").read_text(encoding="utf-8")
    rows = regex.findall(r"(?m)^\| [^|]+ \| (`.+`) \| (\p{Devanagari}.*) \|$", manual)
    assert len(rows) > 10
    for forms, expected in rows:
        assert {spoken(written, "hi") for written in regex.findall("`(.+?)`", forms)} == {nfc(expected)}
