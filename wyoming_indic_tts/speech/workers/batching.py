"""How many phrases from the top of the plan share the next steps.

Each phrase in a batch makes every step a little slower, and the whole plan sooner done. So the batch is the
largest that, by the engine's measured times, leaves its listeners with no more silence than a smaller one.
"""

from collections import deque
from collections.abc import Sequence
from itertools import takewhile

from ...engines.speaking import Forecast
from .messages import Need

# A take's length is only guessed, and a gap costs more than a smaller batch does.
TIME_MARGIN = 1.15
UNNOTICED_SECONDS = 0.05
# A streamed phrase can start to play when no more than this share of its length is left to wait.
STREAMING_LEAD = 0.5


def batch_size(needs: Sequence[Need], forecast: Forecast, running: int, now: float) -> int:
    """`running` is the size of the batch so far."""
    willing = len(list(takewhile(lambda need: not need.must_run_alone, needs)))
    most = max(1, min(forecast.most_together, willing))
    # A stream's start was timed for the company that it had, and a gap within a phrase is the worst kind.
    if playing := sum(need.is_playing for need in needs):
        return min(most, max(playing, running))
    # Those who have heard nothing yet go together, and work ahead could only delay them.
    least = max((place for place, need in enumerate(needs, 1) if need.is_first), default=0)
    if least:
        most = min(most, sum(need.is_awaited for need in needs))
    if least >= most or not needs[0].is_awaited:
        return most
    silences = {size: _silence(needs, forecast, size, now) for size in range(max(least, 1), most + 1)}
    return max(size for size in silences if silences[size] <= min(silences.values()) + UNNOTICED_SECONDS)


def finishing_times(forecast: Forecast, size: int) -> list[float]:
    """How long from now each phrase takes at worst, if the next joins the batch whenever one leaves it."""
    work, clock = forecast.work, 0.0
    waiting = deque(range(len(work)))
    steps_left: dict[int, int] = {}
    times = [0.0] * len(work)
    while waiting or steps_left:
        while waiting and len(steps_left) < size:
            joining = waiting.popleft()
            clock += work[joining].seconds_before
            steps_left[joining] = work[joining].steps
        leaving, steps = min(steps_left.items(), key=lambda item: item[1])
        clock += steps * forecast.step_seconds[len(steps_left) - 1] + work[leaving].seconds_after
        steps_left = {place: left - steps for place, left in steps_left.items() if place != leaving}
        times[leaving] = TIME_MARGIN * clock
    return times


def _silence(needs: Sequence[Need], forecast: Forecast, size: int, now: float) -> float:
    """The listeners' waits added up. Work ahead is taken to be played in order, after all that is awaited."""
    lead = STREAMING_LEAD * needs[0].may_stream
    silence, played_until = 0.0, now
    for need, work, seconds in zip(needs, forecast.work, finishing_times(forecast, size), strict=True):
        due = max(need.needed_at or now, now) if need.is_awaited else played_until
        wait = max(0.0, now + seconds - lead * work.audio_seconds - due)
        silence += wait
        played_until = max(played_until, due + wait + work.audio_seconds)
    return silence
