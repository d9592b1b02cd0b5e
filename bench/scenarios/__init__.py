"""The scenarios. Each adds its cases and runs them."""

from .comparisons import briefing, prepare, reply, rooms
from .idle import idle
from .omnivoice import omnivoice
from .server import cache, romanised, scaling
from .speech import speech
from .store import store
from .tokens import tokens

SCENARIOS = {
    each.__name__: each
    for each in (
        speech,
        reply,
        prepare,
        rooms,
        briefing,
        idle,
        tokens,
        omnivoice,
        cache,
        store,
        scaling,
        romanised,
    )
}
