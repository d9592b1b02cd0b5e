class BenchError(Exception):
    """A case failed, so the run has no fair figure for it."""


class Missing(Exception):
    """What a case needs is not installed. Its text says how to get it."""
