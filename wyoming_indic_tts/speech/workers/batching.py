"""How many phrases from the top of the plan share the next steps.

Each phrase in a batch makes every step a little slower, and the whole plan sooner done. That suits many
listeners at once, and work that nobody hears until it is complete. It does not suit one listener, whose next
sentence would be held back by those after it.
"""

from collections.abc import Sequence
from itertools import takewhile

from .messages import Need


def batch_size(needs: Sequence[Need], most_together: int, running: int) -> int:
    """`most_together` is what the engine can take, and `running` is the size of the batch so far."""
    is_heard_now = any(need.is_awaited and not need.is_wanted_whole for need in needs)
    willing = takewhile(
        lambda need: (
            (need.is_awaited or (need.is_wanted_whole and not is_heard_now)) and not need.must_run_alone
        ),
        needs,
    )
    most = max(1, min(most_together, len(list(willing))))
    # A stream's start was timed for the company that it had, and a gap within a phrase is the worst kind.
    if playing := sum(need.is_playing for need in needs):
        return min(most, max(playing, running))
    return most
