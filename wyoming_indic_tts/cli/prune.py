import argparse

from ..engines.storage import prune, unused
from ..models.machine import size_in_words
from ..settings import Settings


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    found = unused(settings)
    if not found:
        print("These settings use every model and graph in the data folder.")
        return 0
    items = prune(settings) if arguments.yes else found
    for item in items:
        print(f"{size_in_words(item.size):>8}  {item.title}")
    total = size_in_words(sum(item.size for item in items))
    if not arguments.yes:
        print(
            f"These settings do not use the {total} above. With the server's own options, --yes deletes it."
        )
        return 0
    print(f"Freed {total}.")
    if len(items) < len(found):
        print("Some was left, because another process is downloading or building it.")
    return 0
