"""The scenarios. Each adds its cases and runs them."""

from .batching import briefing, prepare, rooms
from .omnivoice import omnivoice
from .server import cache, romanised, scaling
from .speech import speech, streaming
from .tokens import tokens

SCENARIOS = {
    each.__name__: each
    for each in (speech, streaming, prepare, rooms, briefing, tokens, omnivoice, cache, scaling, romanised)
}
