import argparse
from pathlib import Path

from tests import twins

parser = argparse.ArgumentParser(prog="script/twins", description=twins.__doc__)
parser.add_argument("folder", type=Path, help="the data folder to fill")
parser.add_argument("--full-size", action="store_true", help="the real dimensions, for benchmarks")
parser.add_argument("--only", choices=twins.FAMILIES, help="one engine's twins alone")
arguments = parser.parse_args()
twins.fill(
    arguments.folder.resolve(), arguments.full_size, [arguments.only] if arguments.only else twins.FAMILIES
)
