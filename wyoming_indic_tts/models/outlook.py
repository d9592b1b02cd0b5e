"""One plain sentence on what a household can expect of this machine."""

from ..messages import Message

# A real-time factor. Above it, ordinary variation leaves pauses.
KEEPS_UP = 0.9


def outlook(engine: str, speed: float | None, standby: str | None) -> Message:
    """Describe how the engine of this title will serve.

    `speed` is its real-time factor, or None if it does not fit in memory. `standby` is the title of the engine
    that speaks in its place, if any will.
    """
    if speed is None and standby:
        return Message(
            "outlook.no_memory",
            "This machine has too little free memory for {engine}, so {standby} says what is not prepared.",
            engine=engine,
            standby=standby,
        )
    if speed is None:
        return Message(
            "outlook.no_memory_or_standby",
            "This machine has too little free memory for {engine}, so its voices say only what is prepared.",
            engine=engine,
        )
    if speed < KEEPS_UP:
        return Message(
            "outlook.keeps_up",
            "On this machine {engine} is faster than speech, so it says new messages as they come.",
            engine=engine,
        )
    if standby:
        return Message(
            "outlook.slow",
            "On this machine {engine} needs {seconds:.1f} s for each second of speech, so prepared and repeated "
            "messages play at once in its voice, and {standby} says a new one that would be late.",
            engine=engine,
            seconds=speed,
            standby=standby,
        )
    return Message(
        "outlook.slow_alone",
        "On this machine {engine} needs {seconds:.1f} s for each second of speech, so prepared and repeated "
        "messages play at once, and a new one has to be waited for.",
        engine=engine,
        seconds=speed,
    )
