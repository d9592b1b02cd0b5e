import pytest

from bench import report
from bench.errors import BenchError, Missing
from bench.heat import Heat, Results
from bench.listening import Arrival, figures
from bench.sentences import LANGUAGES, announcements, three_seconds_each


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


def test_contenders_take_turns_and_an_absent_one_is_reported():
    results, order = Results(), []
    with Heat(results) as heat:
        with heat.admitting("cache hit", "other", "wyoming-piper"):
            for name in ("cache hit", "other"):
                heat.turns[name] = lambda number, name=name: order.append(name) or {"first_speech": number}
            raise Missing("run script/tools wyoming-piper")
        heat.run(2)
    assert order == ["cache hit", "other", "other", "cache hit"]
    assert report.ratios(results) == {}
    text = "\n".join(report.lines(results))
    assert (
        "wyoming-piper is missing: run script/tools" in text and "cached_vs_piper           missing" in text
    )


def test_ratios_pair_the_rounds_and_are_judged_in_their_own_direction():
    factors = {"litert": [8, 4, 9], "int8": [2, 1, 3], "int8 busy": [6, 3, 9]}
    results = Results({name: [{"real_time_factor": f} for f in rounds] for name, rounds in factors.items()})
    assert report.ratios(results) == {"int8_vs_litert": 4, "busy_vs_idle": 3}
    assert report.summaries(results)["litert"]["real_time_factor"] == {"median": 8, "least": 4, "most": 9}
    assert [line.split()[-1] for line in report.lines(results) if "_vs_" in line] == ["met", "MISSED"]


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
