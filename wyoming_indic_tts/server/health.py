"""The image's health check: exit 0 if the server answers `describe` with a voice."""

import argparse
import asyncio
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from wyoming.client import AsyncClient
from wyoming.info import Describe, Info

from .. import PROGRAM
from ..settings import Settings

# As long as Home Assistant waits.
TIMEOUT_SECONDS = 5
INIT_COMMAND = Path("/proc/1/cmdline")


def container_arguments() -> list[str]:
    """What was given to the image's entry point. Docker shows a health check the environment alone."""
    with suppress(OSError, ValueError):
        words = os.fsdecode(INIT_COMMAND.read_bytes()).split("\0")
        return words[words.index(PROGRAM) + 1 :]
    return []


def configured_uri(arguments: Sequence[str]) -> str:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--uri", default=os.environ.get("WYOMING_INDIC_TTS_URI") or Settings.uri)
    uri: str = parser.parse_known_args(arguments)[0].uri
    return uri.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")


async def count_voices(uri: str) -> int:
    async with asyncio.timeout(TIMEOUT_SECONDS), AsyncClient.from_uri(uri) as client:
        await client.write_event(Describe().event())
        event = await client.read_event()
    if event is None or not Info.is_type(event.type):
        raise ValueError("the answer was not Wyoming's info")
    return sum(len(program.voices) for program in Info.from_event(event).tts)


def main() -> int:
    uri = configured_uri([*container_arguments(), *sys.argv[1:]])
    if uri.startswith("stdio:"):
        print("A server on standard input cannot be asked.")
        return 0
    try:
        voices = asyncio.run(count_voices(uri))
    except (OSError, EOFError, ValueError) as error:
        print(f"No answer from {uri}: {str(error) or f'nothing within {TIMEOUT_SECONDS} s'}")
        return 1
    print(f"{uri} offers {voices} voices.")
    return 0 if voices else 1


if __name__ == "__main__":
    sys.exit(main())
