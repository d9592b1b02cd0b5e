"""Which phrases share a batch."""

from wyoming_indic_tts.speech.workers.batching import batch_size
from wyoming_indic_tts.speech.workers.messages import Need

FIRST, NEXT, AHEAD = Need(is_first=True), Need(), Need(is_awaited=False)
WHOLE, WHOLE_AHEAD = Need(is_wanted_whole=True), Need(is_awaited=False, is_wanted_whole=True)


def size_for(*needs, running=0, most=8):
    return batch_size(needs, most, running)


def test_a_live_messages_sentences_go_one_at_a_time():
    assert size_for(FIRST, *[AHEAD] * 7) == size_for(NEXT, *[AHEAD] * 7) == size_for(*[AHEAD] * 7) == 1


def test_all_who_are_waiting_go_together_as_far_as_they_fit():
    assert size_for(FIRST, NEXT, FIRST, NEXT, *[AHEAD] * 4) == 4
    assert size_for(*[FIRST] * 16) == 8 and size_for(*[FIRST] * 16, most=3) == 3


def test_a_message_that_is_wanted_whole_fills_the_batch_unless_a_listener_would_wait_for_it():
    assert size_for(WHOLE, *[WHOLE_AHEAD] * 9) == 8
    assert size_for(WHOLE, FIRST, *[WHOLE_AHEAD] * 7) == 2


def test_nobody_joins_a_stream_that_is_playing():
    playing = Need(is_playing=True)
    assert size_for(playing, FIRST, FIRST, running=1) == 1
    assert size_for(playing, FIRST, FIRST, running=2) == 2 == size_for(playing, playing, FIRST)


def test_a_phrase_that_may_have_crashed_a_worker_has_no_company():
    suspect = Need(must_run_alone=True)
    assert size_for(suspect, FIRST) == 1 and size_for(FIRST, FIRST, suspect, FIRST) == 2
