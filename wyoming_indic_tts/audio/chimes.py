"""The built-in sounds, synthesized from decaying partials so that they need no file and no licence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .pcm import SAMPLE_RATE, Samples

DEFAULT_CHIME = "chime"

# Each partial's frequency and amplitude, relative to the note's. Higher partials die away sooner.
_Timbre = Sequence[tuple[float, float]]
_SOFT: _Timbre = ((1, 1), (2, 0.25), (3, 0.06))
_METAL_BAR: _Timbre = ((1, 1), (2.76, 0.22), (5.4, 0.06))
_BELL: _Timbre = ((1, 1), (1.004, 0.5), (2, 0.45), (2.4, 0.3), (3, 0.2), (4.2, 0.1))
_ATTACK_SECONDS = 0.004  # any faster clicks
_RELEASE_SECONDS = 0.15


@dataclass(frozen=True)
class Chime:
    timbre: _Timbre
    notes: Sequence[tuple[float, float]]  # when each is struck, in seconds, and its pitch in hertz
    decay: float  # seconds in which a note falls to 1/e
    seconds: float

    def samples(self) -> Samples:
        time = np.arange(round(self.seconds * SAMPLE_RATE)) / SAMPLE_RATE
        sound = np.zeros_like(time)
        for start, pitch in self.notes:
            age = np.maximum(time - start, 0)
            attack = np.minimum(age / _ATTACK_SECONDS, 1)
            for ratio, amplitude in self.timbre:
                envelope = amplitude * attack * np.exp(-age * np.sqrt(ratio) / self.decay)
                sound += envelope * np.sin(2 * np.pi * pitch * ratio * age)
        sound *= np.minimum((self.seconds - time) / _RELEASE_SECONDS, 1)
        return np.asarray(sound / np.abs(sound).max(), np.float32)


# The notes lie between 500 and 1,400 Hz, which the smallest speakers can play.
CHIMES: Mapping[str, Chime] = {
    DEFAULT_CHIME: Chime(_SOFT, ((0, 784.0), (0.16, 1046.5)), decay=0.24, seconds=1.0),
    "doorbell": Chime(_METAL_BAR, ((0, 659.3), (0.55, 523.3)), decay=0.45, seconds=2.0),
    "bell": Chime(_BELL, ((0, 880.0),), decay=0.55, seconds=1.8),
    "done": Chime(_SOFT, ((0, 523.3), (0.12, 659.3), (0.24, 784.0), (0.36, 1046.5)), decay=0.2, seconds=1.1),
    "alert": Chime(
        _METAL_BAR, [(0.16 * beat, (1318.5, 987.8)[beat % 2]) for beat in range(6)], decay=0.1, seconds=1.2
    ),
}
