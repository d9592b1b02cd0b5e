"""What makes a take a bad one: too short, too long, looping, stuck on a few codes, or with dead air in it."""

import unicodedata

import numpy as np

from ...audio.pcm import Samples
from ...audio.speech_check import longest_pause
from .prompt import Prompt
from .tokens import CODES_PER_SECOND

# Real speech has 1.3 to 2.6 codes a character, and an emotion's tag can nearly double that.
_FEWEST_CODES_PER_CHARACTER = 0.8
_MOST_CODES_PER_CHARACTER = 5
# By Unicode category: a digit or a sign is read as a word or two, and a capital may be read by its name.
_MOST_CODES_PER_SYMBOL = {"Lu": 10} | dict.fromkeys(("Nd", "No", "Sc", "Sm", "So"), 25)
_SPARE_CODES = 2 * CODES_PER_SECOND

# A text may repeat a word, so a loop must last for three seconds, and for three rounds.
_SHORTEST_LOOP = 3 * CODES_PER_SECOND
_FEWEST_ROUNDS = 3
_LONGEST_ROUND = 4 * CODES_PER_SECOND
# Sampling changes some codes in each round. In real speech hardly any code equals an earlier one.
_LOOPING_SHARE = 0.7

LONGEST_PAUSE_SECONDS = 2
# Silence, a drone and a stutter all draw on a few codes.
_VARIETY_WINDOW = LONGEST_PAUSE_SECONDS * CODES_PER_SECOND + 5
_LEAST_VARIETY = 0.2

_PERIODS = np.arange(1, _LONGEST_ROUND + 1)
_COMPARED = np.maximum(_SHORTEST_LOOP, _FEWEST_ROUNDS * _PERIODS) - _PERIODS


class BadTake(Exception):
    """Its text completes "The take ...", and never holds what was being said."""


class TakeGuard:
    """Watches one take, and raises `BadTake` as soon as it is known to be one."""

    def __init__(self, prompt: Prompt, most_codes: int) -> None:
        """`most_codes` is what the model's context and the decoder can hold."""
        self._characters = prompt.characters
        kinds = [unicodedata.category(character) for character in prompt.text[: prompt.characters]]
        self._fewest = _FEWEST_CODES_PER_CHARACTER * sum(kind[0] in "LMNZ" for kind in kinds)
        allowed = sum(_MOST_CODES_PER_SYMBOL.get(kind, _MOST_CODES_PER_CHARACTER) for kind in kinds)
        self._most = min(_SPARE_CODES + allowed, most_codes)
        self._count = 0
        self._latest_first = np.full(_LONGEST_ROUND, -1)
        # After each code, and for each period, how many codes so far equalled the one a period before.
        self._repeats = np.zeros((self._most + 1, _LONGEST_ROUND), np.int16)

    def add(self, code: int) -> None:
        self._count = count = self._count + 1
        if count > self._most:
            raise BadTake(f"ran past {self._most} codes for {self._characters} characters")
        self._repeats[count] = self._repeats[count - 1] + (self._latest_first == code)
        self._latest_first[1:] = self._latest_first[:-1]
        self._latest_first[0] = code
        recent = self._repeats[count] - self._repeats[np.maximum(count - _COMPARED, 0), _PERIODS - 1]
        if ((recent >= _LOOPING_SHARE * _COMPARED) & (count >= _COMPARED + _PERIODS)).any():
            raise BadTake(f"was looping after {count} codes")
        if count >= _VARIETY_WINDOW:
            self._require_variety()

    def finish(self) -> None:
        """The model has stopped."""
        if self._count < self._fewest:
            raise BadTake(f"stopped after {self._count} codes for {self._characters} characters")
        self._require_variety()

    def _require_variety(self) -> None:
        recent = self._latest_first[: min(self._count, _VARIETY_WINDOW)].tolist()
        if len(set(recent)) < _LEAST_VARIETY * len(recent):
            raise BadTake(f"was looping on a few codes, or silent, after {self._count} codes")


def check_audio(audio: Samples) -> None:
    """Of a whole take's exact decoding. A room's silence has varied codes, so only the sound shows it."""
    if (seconds := longest_pause(audio)) > LONGEST_PAUSE_SECONDS:
        raise BadTake(f"fell silent for {seconds:.1f} s")
