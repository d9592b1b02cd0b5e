import argparse
import json
import sys
from pathlib import Path

from wyoming_indic_tts.models.machine import cpu_name

from . import report
from .arena import Arena, choose_models
from .errors import BenchError
from .heat import Heat, Results
from .heats import HEATS
from .processes import confine_to


def _positive(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError("give a whole number of 1 or more")
    return int(word)


def main() -> None:
    parser = argparse.ArgumentParser(prog="script/bench", description="Time this server against its peers.")
    parser.add_argument("--json", action="store_true", help="print two lines of JSON, the ratios last")
    parser.add_argument("--data-dir", type=Path, help="the models (default: yours, or else full-size twins)")
    parser.add_argument("--only", action="append", choices=HEATS, help="run this heat (repeatable)")
    parser.add_argument("--rounds", type=_positive, default=5)
    parser.add_argument("--threads", type=_positive, default=2)
    arguments = parser.parse_args()
    if arguments.data_dir and not (arguments.data_dir / "models").is_dir():
        parser.error(f"{arguments.data_dir} has no models. Fill it with `download` or script/twins.")

    arena = Arena(choose_models(arguments.data_dir), arguments.threads, arguments.rounds)
    confine_to(arena.threads)
    results = Results()
    for name in dict.fromkeys(arguments.only or HEATS):
        with Heat(results) as heat:
            HEATS[name](arena, heat)
    report.add_floors(results)

    weights = arena.weights()
    if arguments.json:
        run = {"cpu": cpu_name(), "threads": arena.threads, "weights": weights, "note": report.NOTE}
        print(json.dumps(run | {"figures": report.summaries(results), "missing": results.missing}))
        print(
            json.dumps({"ratios": {name: round(value, 3) for name, value in report.ratios(results).items()}})
        )
    else:
        kinds = "; ".join(f"{engine}: {kind}" for engine, kind in weights.items())
        print(f"{cpu_name()}, {arena.threads} threads; {kinds}. Median (least to most).\n")
        print(*report.lines(results), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"script/bench: {error}")
