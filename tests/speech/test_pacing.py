"""Streaming on a simulated clock."""

import itertools
import random

import pytest

from wyoming_indic_tts.speech.workers.pacing import Timings

SECONDS_A_CHARACTER = 0.08


def arrivals_of(characters, real_time_factor, chance):
    """Even chunks, a take whose length varies, and a speed that wavers a little."""
    length = characters * SECONDS_A_CHARACTER * chance.uniform(0.88, 1.12)
    clock, made, chunk, arrivals = 0.005 * characters * real_time_factor, 0.0, 0.4, []
    while made < length - 1e-9:
        size = min(chunk, length - made)
        clock += size * real_time_factor * chance.uniform(0.98, 1.02)
        made += size
        arrivals.append((clock, made))
    return arrivals


def start_chosen(timings, characters, arrivals):
    for count in range(1, len(arrivals)):
        start = timings.safe_start(characters, arrivals[:count])
        if start is not None and start < arrivals[count][0]:
            return max(start, arrivals[count - 1][0])
    return arrivals[-1][0]


@pytest.mark.parametrize("real_time_factor", [0.3, 0.7, 1.0, 1.4, 3.0, 10.0])
def test_a_phrase_once_started_never_runs_dry(real_time_factor):
    chance, timings = random.Random(1), Timings()
    for characters in [57, *(chance.randint(8, 120) for _ in range(200))]:
        arrivals = arrivals_of(characters, real_time_factor, chance)
        start = start_chosen(timings, characters, arrivals)
        for (before, playable), (arrival, _) in itertools.pairwise(arrivals):
            assert arrival <= start + playable
            assert arrival - max(before, start) < 4.5
        timings.record(characters, arrivals)


def test_a_fast_engine_starts_with_its_first_chunk():
    chance, timings = random.Random(2), Timings()
    timings.record(57, arrivals_of(57, 0.4, chance))
    arrivals = arrivals_of(50, 0.4, chance)
    assert start_chosen(timings, 50, arrivals) == arrivals[0][0]


def test_a_longer_prompt_is_not_taken_for_a_slower_engine():
    def with_prompt(seconds):
        return [
            (seconds, 0.0),
            *((seconds + at, made) for at, made in arrivals_of(57, 0.4, random.Random(4))),
        ]

    timings, arrivals = Timings(), with_prompt(1.0)
    timings.record(57, with_prompt(0.1))
    assert timings.safe_start(57, arrivals[:2]) <= arrivals[1][0]
    assert timings.safe_start(57, []) > with_prompt(0.1)[1][0]


def test_an_engine_that_has_slowed_down_is_noticed_within_the_phrase():
    chance, timings = random.Random(3), Timings()
    timings.record(57, arrivals_of(57, 0.4, chance))
    arrivals = arrivals_of(57, 1.5, chance)
    start = start_chosen(timings, 57, arrivals)
    assert all(after[0] <= start + before[1] for before, after in itertools.pairwise(arrivals))
