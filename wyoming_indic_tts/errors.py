"""Failures whose text is fit to show to a user: each names the cause and the remedy."""


class PlainError(Exception):
    code = "error"


class RequestError(PlainError):
    """What was asked for is wrong, so the standby must not cover it up."""

    code = "bad-request"


class ModelError(PlainError):
    """A model cannot be downloaded, built or loaded."""

    code = "model-unavailable"


class EngineError(PlainError):
    """An engine could not say a phrase."""

    code = "synthesis-failed"
