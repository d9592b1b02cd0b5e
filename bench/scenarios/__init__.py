"""The scenarios. Each adds its cases and runs them."""

from .comparisons import briefing, prepare, reply, rooms
from .omnivoice import omnivoice
from .server import cache, romanised, scaling
from .speech import speech
from .tokens import tokens

SCENARIOS = {
    each.__name__: each
    for each in (speech, reply, prepare, rooms, briefing, tokens, omnivoice, cache, scaling, romanised)
}
