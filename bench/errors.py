class BenchError(Exception):
    """A contender failed, so the run has no fair figure for it."""


class Missing(Exception):
    """A contender is not installed. Its text says how to get it."""
