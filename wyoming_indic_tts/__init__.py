"""A Wyoming text-to-speech server for India's languages."""

__version__ = "1.0.0"

PROGRAM = "wyoming-indic-tts"
