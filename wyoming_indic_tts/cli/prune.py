import argparse

from ..engines.storage import DiskItem, prune, unused, unused_but_not_ours
from ..models.machine import size_in_words
from ..settings import Settings


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    found, others = unused(settings), unused_but_not_ours(settings)
    if not found:
        print("These settings use every model and graph that this program has downloaded or built.")
    elif arguments.yes:
        deleted = prune(settings)
        print(f"Freed {_list(deleted)}.")
        if len(deleted) < len(found):
            print("Some was left, because another process is downloading or building it.")
    else:
        print(
            f"These settings do not use the {_list(found)} above. With the server's own options, --yes deletes it."
        )
    if others:
        print("These are not used either, but are left alone, since there is no record of downloading them:")
        print(*(f"  {path}" for path in others), sep="\n")
    return 0


def _list(items: list[DiskItem]) -> str:
    """Print a line for each, and return their total size."""
    for item in items:
        print(f"{size_in_words(item.size):>8}  {item.title}")
    return size_in_words(sum(item.size for item in items))
