"""How close an int4 build came to int8, as it measured itself."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from ....files import write_file
from ....models.files import damaged
from ...base import CheckResult

FILE = "fidelity.json"
VERSION = 1
LARGEST_GOOD_DIVERGENCE = 0.10


@dataclass(frozen=True)
class Fidelity:
    divergence: float  # Kullback-Leibler, in nats a token
    agreement: float  # the share of positions with the same best token
    tokens: int

    @classmethod
    def read(cls, folder: Path) -> "Fidelity":
        try:
            record = json.loads((folder / FILE).read_bytes())
            return cls(float(record["divergence"]), float(record["agreement"]), int(record["tokens"]))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise damaged(folder / FILE, error) from error

    def write(self, folder: Path) -> None:
        write_file(folder / FILE, json.dumps({"version": VERSION, **asdict(self)}))

    def finding(self) -> CheckResult:
        name = "Indic-Mio int4 fidelity"
        detail = (
            f"KL divergence from int8 is {self.divergence:.3f}, with the same best token at "
            f"{self.agreement:.0%} of {self.tokens} positions that calibration did not see."
        )
        if self.divergence <= LARGEST_GOOD_DIVERGENCE:
            return CheckResult(name, "ok", detail)
        advice = f"That is above {LARGEST_GOOD_DIVERGENCE:.2f}: if speech suffers, use --mio-precision int8."
        return CheckResult(name, "warning", f"{detail} {advice}")
