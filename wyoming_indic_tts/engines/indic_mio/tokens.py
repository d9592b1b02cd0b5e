"""The ids and sizes that Indic-Mio was trained with."""

import numpy as np

VOCABULARY = 164_480
END_OF_TEXT = 151_643  # the first control id: text is made of those below it
TURN_START = 151_644
TURN_END = 151_645
FIRST_SPEECH_ID = 151_669
CODES = 12_800

PROMPT_HEAD = (TURN_START, 872, 198)  # <|im_start|>user\n
PROMPT_TAIL = (TURN_END, 198, TURN_START, 77_091, 198)  # <|im_end|>\n<|im_start|>assistant\n

# The only ids that are ever sampled. A place in this list below CODES is that code; the last two stop.
HEAD_ROWS = np.array([*range(FIRST_SPEECH_ID, FIRST_SPEECH_ID + CODES), TURN_END, END_OF_TEXT])

CODES_PER_SECOND = 25
FRAMES_PER_CODE = 2
SAMPLES_PER_CODE = 960
SPEAKER_SIZE = 128
