"""Choosing a batch, with step times as measured on two kinds of CPU."""

import math

import pytest

from wyoming_indic_tts.engines.speaking import Forecast, WorkLeft
from wyoming_indic_tts.speech.workers.batching import TIME_MARGIN, batch_size, finishing_times
from wyoming_indic_tts.speech.workers.messages import Need

FAST = [0.020, 0.023, 0.028, 0.033, 0.037, 0.040, 0.044, 0.048]
SLOW = [0.052, 0.058, 0.095, 0.115, 0.145, 0.155, 0.175, 0.185]
FIRST, AHEAD = Need(), Need(is_awaited=False)


def forecast_for(count, steps=FAST, most=8):
    return Forecast([WorkLeft(0.2, 100, 0.15, audio_seconds=4)] * count, steps, min(count, most))


def size_for(*needs, running=0, **machine):
    return batch_size(needs, forecast_for(len(needs), **machine), running, now=0.0)


def test_work_ahead_never_delays_a_first_phrase():
    assert size_for(FIRST, *[AHEAD] * 7) == size_for(FIRST, *[AHEAD] * 7, steps=SLOW) == 1


def test_all_who_have_heard_nothing_go_together_as_far_as_they_fit():
    assert size_for(*[FIRST] * 4, *[AHEAD] * 4) == 4
    assert size_for(*[FIRST] * 16) == 8 and size_for(*[FIRST] * 16, most=3) == 3


def test_the_longer_a_listener_has_in_hand_the_more_work_ahead_joins_and_the_phrase_is_still_in_time():
    in_hand = [2.8, 3.5, 5, 7, 30]
    sizes = [size_for(Need(needed_at=seconds), *[AHEAD] * 7) for seconds in in_hand]
    assert sizes == sorted(set(sizes)) and (sizes[0], sizes[-1]) == (1, 8)
    for seconds, size in zip(in_hand, sizes, strict=True):
        assert finishing_times(forecast_for(8), size)[0] <= seconds + 0.05


def test_a_machine_too_slow_for_one_phrase_at_a_time_batches_to_shorten_the_gaps():
    assert size_for(Need(needed_at=4), *[AHEAD] * 4, steps=SLOW) == 2


def test_with_no_deadline_the_batch_is_full():
    assert size_for(*[AHEAD] * 9) == size_for(Need(needed_at=math.inf), *[AHEAD] * 8) == 8


def test_nobody_joins_a_stream_that_is_playing():
    playing = Need(may_stream=True, is_playing=True)
    assert size_for(playing, FIRST, FIRST, running=1) == 1
    assert size_for(playing, FIRST, FIRST, running=2) == 2 == size_for(playing, playing, FIRST)


def test_a_phrase_that_may_have_crashed_a_worker_has_no_company():
    suspect = Need(must_run_alone=True)
    assert size_for(suspect, FIRST) == 1 and size_for(FIRST, FIRST, suspect, FIRST) == 2


def test_a_phrase_that_leaves_makes_room_for_the_next():
    work = [WorkLeft(1, 10, 2, 0), WorkLeft(1, 30, 2, 0), WorkLeft(1, 5, 2, 0)]
    times = finishing_times(Forecast(work, [1, 1.5], 2), 2)
    assert times == pytest.approx([TIME_MARGIN * seconds for seconds in (19, 46.5, 29.5)])
