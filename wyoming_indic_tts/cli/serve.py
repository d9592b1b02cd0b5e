import argparse
import asyncio

from ..server.run import serve
from ..settings import Settings


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    asyncio.run(serve(settings))
    return 0
