"""Twins: the published file names, graph interfaces and architectures, with seeded random weights."""

from importlib import import_module

FAMILIES = ("mio", "omni")


def fill(data_dir, full_size=False, families=FAMILIES):
    for family in families:
        import_module(f"tests.twins.{family}").fill(data_dir, full_size=full_size)
