"""The `espeak-ng` program, and how it is asked to speak."""

PROGRAM = "espeak-ng"
WORDS_A_MINUTE = 160
