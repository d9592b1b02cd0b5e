import re

import pytest

from bench import report
from bench.errors import BenchError, Missing
from bench.listening import Arrival, figures
from bench.scenario import Results, Scenario
from bench.sentences import (
    BRIEFING,
    LANGUAGES,
    REPLIES,
    ROOMS,
    TO_PREPARE,
    announcements,
    three_seconds_each,
)


def speech(at, seconds):
    return Arrival(at, seconds, is_silence=False)


def silence(at):
    return Arrival(at, 0.25, is_silence=True)


def test_silence_sent_while_waiting_and_after_counts_for_nothing():
    found = figures([silence(2.5), silence(5), speech(6, 1), speech(6, 2), silence(6.5)])
    assert found == {
        "first_speech": 6,
        "gapless_start": 6,
        "seconds": 6,
        "audio_seconds": 3,
        "real_time_factor": 2,
    }


def test_a_stream_that_would_run_dry_starts_later():
    found = figures([speech(1, 0.5), speech(1.4, 0.5), silence(2), speech(3, 1), speech(3.5, 1)])
    assert (found["first_speech"], found["gapless_start"]) == (1, 2)


def test_a_reply_of_silence_is_no_result():
    with pytest.raises(BenchError):
        figures([silence(0.1)])


def test_cases_take_turns_and_an_absent_one_is_reported():
    results, order = Results(), []
    with Scenario(results) as scenario:
        with scenario.starting("cache hit", "other", "wyoming-piper"):
            for name in ("cache hit", "other"):
                scenario.cases[name] = lambda number, name=name: (
                    order.append(name) or {"first_speech": number}
                )
            raise Missing("run script/tools wyoming-piper")
        scenario.run(2)
    assert order == ["cache hit", "other", "other", "cache hit"]
    assert report.ratios(results) == {}
    text = "\n".join(report.lines(results))
    assert "wyoming-piper is missing: run script/tools" in text and re.search(
        "cached_vs_piper +missing", text
    )


def test_ratios_pair_the_rounds_and_are_judged_in_their_own_direction():
    factors = {"litert": [8, 4, 9], "int8": [2, 1, 3], "int8 busy": [6, 3, 9]}
    results = Results({name: [{"real_time_factor": f} for f in rounds] for name, rounds in factors.items()})
    assert report.ratios(results) == {"int8_vs_litert": 4, "busy_vs_idle": 3}
    assert report.summaries(results)["litert"]["real_time_factor"] == {"median": 8, "least": 4, "most": 9}
    assert [line.split()[-1] for line in report.lines(results) if "_vs_" in line] == ["met", "MISSED"]


def test_a_baseline_is_named_for_what_it_is_wherever_its_figure_appears():
    results = Results({"litert": [{"seconds": 1}], "omnivoice package": [{"seconds": 1}]})
    text = "\n".join(report.lines(results))
    assert "own export" in text and "4-bit backbone with the package's fp32" in text and "llama" not in text


def test_the_texts_are_what_their_ratios_say():
    assert {len(text) for text in REPLIES} == {55}
    assert (len(set(TO_PREPARE)), len(set(ROOMS)), BRIEFING.count("।")) == (24, 8, 6)


def test_the_floor_is_the_weights_over_the_bandwidth():
    results = Results(
        {"int8 token": [{"token_ms": 30, "weights_mb": 500}], "memory": [{"gb_per_second": 25}]}
    )
    report.add_floors(results)
    assert report.ratios(results) == {"int8_over_floor": 1.5}


def test_there_are_sentences_without_the_outside_data(tmp_path):
    assert tuple(s.language for s in three_seconds_each(announcements(tmp_path / "absent"))) == LANGUAGES


def test_the_outside_sentences_are_of_about_three_seconds(shared):
    assert all(
        25 <= len(s.text) <= 40 for s in three_seconds_each(announcements(shared / "data/announcements.tsv"))
    )
