"""The emotion tags that Indic-Mio was trained with."""

EMOTIONS = ("happy", "sad", "angry", "disgust", "fear", "surprise")
ENGLISH_EMOTIONS = ("happy", "sad", "enunciated", "confused", "angry", "whisper")
ALL_EMOTIONS = tuple(dict.fromkeys(EMOTIONS + ENGLISH_EMOTIONS))


def emotions_of(language_code: str) -> tuple[str, ...]:
    return ENGLISH_EMOTIONS if language_code == "en" else EMOTIONS
