"""An add-on's user has no shell, so no text that can reach the page may send them to one."""

import ast
import re

from tests.support.paths import ROOT

PACKAGE = ROOT / "wyoming_indic_tts"
NEVER_ON_THE_PAGE = ("addon", "cli", "openai_api", "server")
_COMMAND = re.compile(r"`[a-z][a-z -]+`|wyoming-indic-tts [a-z]|--data-dir")


def texts_of(file):
    nodes = list(ast.walk(ast.parse(file.read_text())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return [
        n.value
        for n in nodes
        if isinstance(n, ast.Constant) and isinstance(n.value, str) and n not in docstrings
    ]


def test_no_message_names_a_command():
    files = [f for f in PACKAGE.rglob("*.py") if f.relative_to(PACKAGE).parts[0] not in NEVER_ON_THE_PAGE]
    assert len(files) > 100
    assert [(file.name, text) for file in files for text in texts_of(file) if _COMMAND.search(text)] == []
