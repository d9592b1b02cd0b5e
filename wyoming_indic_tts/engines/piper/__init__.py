"""Piper's small voices, for boards too slow for the large models. `piper-tts` is an optional extra."""
