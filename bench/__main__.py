import argparse
import json
import sys
import time
from pathlib import Path

from wyoming_indic_tts.models.machine import cpu_name

from . import report
from .errors import BenchError
from .processes import confined_to
from .scenario import Results, Scenario
from .scenarios import SCENARIOS
from .testbed import Testbed, choose_models


def _positive(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError("give a whole number of 1 or more")
    return int(word)


def main() -> None:
    parser = argparse.ArgumentParser(prog="script/bench", description="Time this server against its peers.")
    parser.add_argument("--json", action="store_true", help="print two lines of JSON, the ratios last")
    parser.add_argument("--data-dir", type=Path, help="the models (default: yours, or else full-size twins)")
    parser.add_argument("--only", action="append", choices=SCENARIOS, help="run this scenario (repeatable)")
    parser.add_argument(
        "--baseline", type=Path, help="another checkout, set up by its script/setup, to compare with"
    )
    parser.add_argument("--rounds", type=_positive, default=3)
    parser.add_argument("--threads", type=_positive, default=2)
    arguments = parser.parse_args()
    if arguments.data_dir and not (arguments.data_dir / "models").is_dir():
        parser.error(f"{arguments.data_dir} has no models. Fill it with `download` or script/twins.")

    baseline = arguments.baseline and arguments.baseline.resolve()
    if baseline and not (baseline / ".venv/bin/python").exists():
        parser.error(f"{baseline} is not set up. Run its script/setup.")

    testbed = Testbed(
        choose_models(arguments.data_dir), arguments.threads, arguments.rounds, baseline=baseline
    )
    results = Results()
    for name in dict.fromkeys(arguments.only or SCENARIOS):
        began = time.monotonic()
        with confined_to(testbed.threads), Scenario(results) as scenario:
            SCENARIOS[name](testbed, scenario)
        print(f"Finished {name} in {time.monotonic() - began:.0f} s", file=sys.stderr)
    report.add_floors(results)

    weights = testbed.weights()
    if arguments.json:
        run = {
            "cpu": cpu_name(),
            "threads": testbed.threads,
            "weights": weights,
            "notes": report.notes(results),
        }
        print(json.dumps(run | {"figures": report.summaries(results), "missing": results.missing}))
        print(
            json.dumps({"ratios": {name: round(value, 3) for name, value in report.ratios(results).items()}})
        )
    else:
        kinds = "; ".join(f"{engine}: {kind}" for engine, kind in weights.items())
        print(f"{cpu_name()}, {testbed.threads} threads; {kinds}. Median (least to most).\n")
        print(*report.lines(results), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"script/bench: {error}")
