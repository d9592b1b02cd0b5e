"""The connection to Home Assistant, and finding there what the home will say."""

from .client import HomeAssistant, State

__all__ = ["HomeAssistant", "State"]
