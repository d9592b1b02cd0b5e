"""Checks of what the household wrote and recorded."""

from collections.abc import Iterator

from ..engines.base import CheckResult
from ..settings import Settings
from ..text.pronunciations import Pronunciations
from ..voices.catalog import Catalog


def user_data_results(settings: Settings) -> Iterator[CheckResult]:
    for fault in Pronunciations(settings.pronunciations_file).faults():
        yield CheckResult("Pronunciations", "warning", fault)
    for fault in Catalog(settings, {}).library.faults():
        yield CheckResult("Household voices", "warning", fault)
