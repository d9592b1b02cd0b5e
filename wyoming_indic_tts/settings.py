"""Everything that a user can configure, as one value."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from . import PROGRAM
from .cgroups import cpu_limits

DEFAULT_LANGUAGE = "hi"
DEFAULT_ENGINES = ("indic-mio", "omnivoice", "espeak")
LONGEST_TEXT = 10_000  # characters in one request
# Of the server, a voice and a message together.
SLOWEST_RATE, FASTEST_RATE = 0.25, 4.0
LOUDEST_DB = 20.0
# Past this, a token is bound by memory bandwidth and more threads only wait for each other.
MOST_THREADS = 8


def usable_threads() -> int:
    """The physical cores that this process may use, within a container's CPU quota."""
    import psutil

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, int(min(allowed, psutil.cpu_count(logical=False) or allowed, MOST_THREADS, *cpu_limits())))


@dataclass(frozen=True)
class Settings:
    data_dir: Path = field(default_factory=lambda: platformdirs.user_data_path(PROGRAM))
    uri: str = "tcp://127.0.0.1:10200"
    engines: tuple[str, ...] = DEFAULT_ENGINES
    voice: str | None = None
    languages: tuple[str, ...] = ()  # codes such as "hi"; none means all
    mio_backend: str = "onnx"
    mio_precision: str = "int8"
    mio_streaming: bool | None = None  # None leaves it to a measurement on this machine
    omnivoice_precision: str = "int4"
    omnivoice_steps: int = 16
    standby: str = "espeak"
    max_wait: float | None = None  # infinite for "off"; None is the front door's own default
    cache_size: float = 500  # MB
    web_uri: str | None = None
    web_allow: tuple[str, ...] = ()
    threads: int = field(default_factory=usable_threads)
    seed: int = 0
    local_files_only: bool = False
    zeroconf: str | None = None  # "" asks for the default name
    debug: bool = False
    rate: float = 1.0
    volume: float = 0.0  # dB
    lead_in: float = 0.0  # seconds
    romanised: str = "auto"
    http_uri: str | None = None
    http_key: str | None = field(default=None, repr=False)
    home_assistant_url: str | None = None
    home_assistant_token: str | None = field(default=None, repr=False)
    auto_prepare: bool = True

    @property
    def models_dir(self) -> Path:
        return self.data_dir / "models"

    @property
    def built_dir(self) -> Path:
        return self.data_dir / "built"

    @property
    def cache_dir(self) -> Path:
        return self.data_dir / "cache"

    @property
    def voices_dir(self) -> Path:
        return self.data_dir / "voices"

    @property
    def prepared_dir(self) -> Path:
        return self.data_dir / "prepared"

    @property
    def variants_dir(self) -> Path:
        return self.data_dir / "variants"

    @property
    def sounds_dir(self) -> Path:
        return self.data_dir / "sounds"

    @property
    def pronunciations_file(self) -> Path:
        return self.data_dir / "pronunciations.txt"
