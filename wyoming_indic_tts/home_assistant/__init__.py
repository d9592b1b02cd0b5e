"""The connection to Home Assistant, and finding there what the home will say."""

from .client import HomeAssistant, State
from .templates.interpreter import is_template

__all__ = ["HomeAssistant", "State", "is_template"]
