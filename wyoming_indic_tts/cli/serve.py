import argparse
import asyncio

from ..serve import exit_soon, serve
from ..settings import Settings


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    asyncio.run(serve(settings, on_signal=exit_soon))
    return 0
