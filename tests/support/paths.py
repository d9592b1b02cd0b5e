import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
TOOLS = Path(os.environ.get("TOOLS_DIR") or Path.home() / ".cache/wyoming-indic-tts-tools")


def tool(name):
    """The folder of a heavy tool. Its absence fails the test: a skip would hide a broken CI."""
    assert (TOOLS / name).exists(), f"{name} is not installed: run script/tools {name}"
    return TOOLS / name
