"""How long work (downloading, building, designing a voice) says how far it is."""

from collections.abc import Callable
from typing import Never

from tqdm import tqdm

# What is being done ("Building the int8 language model"), units done, and units in all.
Progress = Callable[[str, int, int], None]


def unreported(task: str, done: int, total: int) -> None:
    """The `Progress` for a caller that has nobody to tell."""


class ProgressBars:
    """A `Progress` that draws one bar a task on standard error."""

    def __init__(self) -> None:
        self._task = ""
        self._bar: tqdm[Never] | None = None

    def __call__(self, task: str, done: int, total: int) -> None:
        if self._bar is None or task != self._task:
            self.close()
            self._task = task
            self._bar = tqdm(desc=task, total=total, mininterval=1, bar_format="{l_bar}{bar}| {remaining}")
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
