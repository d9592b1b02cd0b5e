"""Why a message, or a part of it, cannot be known ahead, and what would help."""

from ..messages import Message

SECRET = Message("home.secret", "It may hold a password or a code, so it is never stored.")
TOO_MUCH = Message(
    "home.too-much", "Its template loops or grows too much to follow. Make it simpler, or split the message."
)
TOO_MANY = Message(
    "home.too-many",
    "One sentence has too many forms, so only the likeliest are prepared. Give each changing part a sentence "
    "of its own.",
)
TOO_FINE = Message(
    "home.too-fine",
    "A number has too many possible values, so only the nearest are prepared. Round it, as with | round.",
)
OUT_OF_RANGE = Message(
    "home.out-of-range",
    "It needs a value that is far from the present one. It will be prepared when that comes nearer.",
)
TIME = Message(
    "home.time",
    "It says a time, a date or a duration. Put that in a sentence of its own, or say only the hour.",
)
FROM_TRIGGER = Message(
    "home.from-trigger",
    "Some words come with the event that starts it. Put them in a sentence of their own.",
)
FROM_ACTION = Message(
    "home.from-action",
    "Some words are the answer of another action, such as a language model. Put them in a sentence of their own.",
)
FROM_CALLER = Message(
    "home.from-caller",
    "Its words come from whatever calls it, such as a dashboard or Node-RED. You can prepare those by hand.",
)
NO_VARIABLES = Message(
    "home.no-variables", "It uses a variable that only its automation has. Write out the words in its place."
)
FROM_FILE = Message(
    "home.from-file",
    "Some words come from a template file, which Home Assistant does not show. Write them in the message itself.",
)
FAILS = Message(
    "home.fails", "A part of it cannot be worked out. Check it in Home Assistant's template editor."
)
UNKNOWN_VOICE = Message(
    "home.unknown-voice", "Its voice is chosen only as it runs. Name the voice, or choose it from a list."
)
NO_ROOM = Message(
    "home.no-room",
    "The home has more sentences than are kept, so the least likely are left out. Round its numbers.",
)


def free_text(entity: str) -> Message:
    return Message(
        "home.free-text",
        "{entity} can hold any text. Put it in a sentence of its own, or use a dropdown helper.",
        entity=entity,
    )


def no_value(entity: str) -> Message:
    return Message(
        "home.no-value", "{entity} has no value now. Check its name, and that it is available.", entity=entity
    )


def not_followed(name: str) -> Message:
    return Message(
        "home.not-followed",
        "The result of {name} cannot be worked out ahead. Put it in a sentence of its own.",
        name=name,
    )
