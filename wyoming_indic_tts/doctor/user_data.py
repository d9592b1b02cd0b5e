"""Checks of what the household wrote and recorded."""

from collections.abc import Iterator

from ..engines.base import CheckResult
from ..messages import Message
from ..settings import Settings
from ..text.pronunciations.saved import Pronunciations
from ..voices.library import Library


def user_data_results(settings: Settings) -> Iterator[CheckResult]:
    for fault in Pronunciations(settings.pronunciations_file).faults():
        yield CheckResult(Message("doctor.pronunciations", "Pronunciations"), "warning", fault)
    for damage in Library(settings.voices_dir).contents().damage:
        detail = Message("doctor.damaged_voice", "{name}: {detail}", name=damage.name, detail=damage.detail)
        yield CheckResult(Message("doctor.voices", "Household voices"), "warning", detail)
