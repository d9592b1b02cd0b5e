"""Naming what is built from a graph, so that a replaced graph is never mistaken for the old one."""

import hashlib
from pathlib import Path


def graph_files(path: Path) -> list[Path]:
    """A graph and its sidecars."""
    return sorted(path.parent.glob(f"{path.name}*"))


def fingerprint(path: Path, *more: object) -> str:
    stats = [(file.name, file.stat().st_size, int(file.stat().st_mtime)) for file in graph_files(path)]
    return hashlib.sha256(repr((stats, more)).encode()).hexdigest()[:16]
