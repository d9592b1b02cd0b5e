"""Imports point one way. Those inside functions and those for type checking count too."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.support.paths import ROOT

PACKAGE = "wyoming_indic_tts"
# Each may import only those in earlier rows, so that the front doors do not import each other.
LAYERS = [
    {""},
    {"messages", "cgroups"},
    {"errors", "progress"},
    {"files", "settings"},
    {"privacy", "audio", "text"},
    {"models"},
    {"engines"},
    {"voices"},
    {"speech"},
    {"migrations", "home_assistant", "doctor"},
    {"server", "web", "openai_api"},
    {"serve"},
    {"cli"},
    {"addon", "__main__"},
]


def imports_of(root):
    paths = {
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (root / PACKAGE).rglob("*.py")
    }
    graph = {}
    for module, path in paths.items():
        package, named = module if path.stem == "__init__" else module.rpartition(".")[0], set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                named |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                named |= {
                    f"{source}.{a.name}" if f"{source}.{a.name}" in paths else source for a in node.names
                }
        graph[module] = named & paths.keys()
    return graph


def circle_in(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


@pytest.fixture(scope="module")
def graph():
    return imports_of(ROOT)


def test_no_import_runs_in_a_circle(graph):
    assert circle_in(graph) is None


def test_a_package_imports_only_those_below_it(graph):
    rank = {name: number for number, names in enumerate(LAYERS) for name in names}

    def part(module):
        return [*module.split("."), ""][1]

    assert {part(module) for module in graph} == set(rank)
    upwards = [
        (module, used)
        for module, imported in graph.items()
        for used in imported
        if part(used) != part(module) and rank[part(used)] >= rank[part(module)]
    ]
    assert upwards == []


def test_a_circle_through_a_function_is_seen(tmp_path):
    (tmp_path / PACKAGE).mkdir()
    (tmp_path / PACKAGE / "a.py").write_text("from .b import thing")
    (tmp_path / PACKAGE / "b.py").write_text("def thing():\n    from . import a")
    assert set(circle_in(imports_of(tmp_path))) == {f"{PACKAGE}.a", f"{PACKAGE}.b"}
