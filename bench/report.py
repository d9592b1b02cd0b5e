"""From the rounds' figures to medians, spreads and ratios."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from .scenario import Results


@dataclass(frozen=True)
class Ratio:
    above: str
    below: str
    figure: str
    least: float | None = None
    most: float | None = None

    def verdict(self, value: float) -> str:
        if self.least is not None:
            return f"at least {self.least:g}: {'met' if value >= self.least else 'MISSED'}"
        if self.most is not None:
            return f"at most {self.most:g}: {'met' if value <= self.most else 'MISSED'}"
        return ""


# Real takes differ in length, so sentences are compared by their time for each second of speech.
RATIOS = {
    "int8_vs_litert": Ratio("litert", "int8", "real_time_factor", least=3.5),
    "int4_vs_litert": Ratio("litert", "int4", "real_time_factor", least=5),
    "first_audio_vs_litert": Ratio("litert", "int4 streaming", "gapless_start", least=12),
    "first_audio_streamed_vs_exact": Ratio("reply exact", "reply streamed", "gapless_start"),
    "prepare_vs_unbatched": Ratio("prepare, unbatched", "prepare", "seconds", least=1.5),
    "rooms_vs_unbatched": Ratio("eight rooms, unbatched", "eight rooms", "first_speech", least=1.5),
    "reply_vs_baseline": Ratio("reply exact, baseline", "reply exact", "real_time_factor"),
    "streamed_start_vs_baseline": Ratio("reply streamed, baseline", "reply streamed", "gapless_start"),
    "rooms_vs_baseline": Ratio("eight rooms, baseline", "eight rooms", "first_speech"),
    "prepare_vs_baseline": Ratio("prepare, baseline", "prepare", "seconds"),
    "briefing_vs_baseline": Ratio("one-core briefing, baseline", "one-core briefing", "gapless_start"),
    "neighbour_beside_idle_work": Ratio(
        "neighbour beside idle work", "neighbour alone", "loops_a_second", least=0.8
    ),
    "reply_during_idle_work": Ratio(
        "reply during idle work", "reply on a quiet server", "real_time_factor", most=1.2
    ),
    "prompt_vs_llama": Ratio("llama.cpp Q8_0", "int8 token", "prompt_ms", least=1),
    "batch_vs_llama": Ratio(
        "llama.cpp Q8_0, four sequences", "int8 token, four sequences", "token_ms", least=1.2
    ),
    "int8_vs_llama": Ratio("llama.cpp Q8_0", "int8 token", "token_ms", least=1.3),
    "int4_vs_llama": Ratio("llama.cpp Q4_0", "int4 token", "token_ms", least=1.3),
    "omnivoice_vs_upstream": Ratio("omnivoice package", "omnivoice", "seconds", least=1.5),
    "cached_vs_piper": Ratio("wyoming-piper", "cache hit", "first_speech", least=10),
    "romanised_over_piper": Ratio("romanised sentence", "wyoming-piper", "first_speech", most=0.1),
    "busy_vs_idle": Ratio("int8 busy", "int8", "real_time_factor", most=2.5),
    "tenfold_text_time": Ratio("10x text", "1x text", "seconds", most=11),
    "tenfold_text_first_audio": Ratio("10x text", "1x text", "first_speech"),
    "int8_over_floor": Ratio("int8 token", "int8 floor", "token_ms"),
    "int4_over_floor": Ratio("int4 token", "int4 floor", "token_ms"),
    "wyoming_bench_over_own": Ratio("int8 by wyoming-bench", "int8", "seconds"),
}
# What a baseline really is. Each note goes wherever that case's figures do.
_NOTES = {
    "litert": "On twins, the LiteRT baseline is this project's own export, and not the published bundle.",
    "llama.cpp Q8_0": "llama.cpp computes the full head of 164,480 rows: a third more weights than ours, with 12,802.",
    "omnivoice package": "OmniVoice's ratio compares our 4-bit backbone with the package's fp32.",
}

_LABELS = {
    "first_speech": "first speech, s",
    "gapless_start": "gapless start, s",
    "seconds": "whole reply, s",
    "real_time_factor": "real-time factor",
    "start_seconds": "start-up, s",
    "prompt_ms": "prompt, ms",
    "token_ms": "token, ms",
    "gb_per_second": "read, GB/s",
    "peak_mb": "peak memory, MB",
    "loops_a_second": "loops a second",
    "server_cores": "cores in use",
    "first_message_cpu": "1st message, CPU s",
    "first_status_cpu": "1st status, CPU s",
    "status_cpu": "status, CPU s",
    "first_list_cpu": "1st list, CPU s",
    "list_cpu": "list, CPU s",
    "first_use": "first use, s",
    "added_mb": "added memory, MB",
    "growth": "growth, 1 = linear",
}


def add_floors(results: Results) -> None:
    """A token can take no less than reading every weight once."""
    for precision in ("int8", "int4"):
        if rounds := results.rounds.get(f"{precision} token"):
            results.rounds[f"{precision} floor"] = [
                {"token_ms": own["weights_mb"] / memory["gb_per_second"]}
                for own, memory in zip(rounds, results.rounds["memory"], strict=True)
            ]


def ratios(results: Results) -> dict[str, float]:
    """Each is the median over the rounds of the ratio within a round."""
    return {
        name: median(
            above[ratio.figure] / below[ratio.figure]
            for above, below in zip(results.rounds[ratio.above], results.rounds[ratio.below], strict=True)
        )
        for name, ratio in RATIOS.items()
        if ratio.above in results.rounds and ratio.below in results.rounds
    }


def notes(results: Results) -> list[str]:
    return [note for case, note in _NOTES.items() if case in results.rounds]


def summaries(results: Results) -> dict[str, dict[str, dict[str, float]]]:
    return {
        name: {figure: _spread([figures[figure] for figures in rounds]) for figure in rounds[0]}
        for name, rounds in results.rounds.items()
    }


def _spread(values: list[float]) -> dict[str, float]:
    return {"median": median(values), "least": min(values), "most": max(values)}


def _short(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def lines(results: Results) -> Iterator[str]:
    for name, figures in summaries(results).items():
        yield name
        for figure, label in _LABELS.items():
            if figure in figures:
                middle, least, most = map(_short, figures[figure].values())
                yield f"    {label:18}{middle:>9}   ({least} to {most})"
    yield from (f"{name} is missing: {reason}" for name, reason in results.missing.items())
    yield ""
    found = ratios(results)
    for name, ratio in RATIOS.items():
        if name in found:
            yield f"{name:32}{found[name]:7.2f}   {ratio.verdict(found[name])}".rstrip()
        elif {ratio.above, ratio.below} & results.missing.keys():
            yield f"{name:32}missing"
    yield from notes(results)
