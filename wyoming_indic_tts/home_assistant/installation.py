"""What a Home Assistant has for speech: our entity, the other engines and its assistants."""

import json
import re
from dataclasses import dataclass

from .. import PROGRAM
from .connection import Connection, Json


@dataclass(frozen=True)
class Assistant:
    name: str
    is_preferred: bool
    engine: str | None
    voice: str | None
    spoken_language: str | None
    reply_language: str


@dataclass(frozen=True)
class Installation:
    language: str = "en"
    time_zone: str | None = None
    ours: frozenset[str] = frozenset()
    others: frozenset[str] = frozenset()  # entities, and the names of providers from YAML, which have none
    assistants: tuple[Assistant, ...] = ()


async def read_installation(connection: Connection, config: Json, registry: list[Json]) -> Installation:
    # The registry has our entity even while it is not loaded, and under whatever id the household gave it.
    ours = frozenset(
        entry["entity_id"]
        for entry in registry
        if entry["entity_id"].startswith("tts.")
        and (entry.get("platform"), entry.get("original_name")) == ("wyoming", PROGRAM)
    )
    engines = await connection.ask_if_there("tts/engine/list") or {"providers": []}
    others = frozenset(each["engine_id"] for each in engines["providers"] if not each.get("deprecated"))
    assistants = await read_assistants(connection)
    return Installation(config["language"], config["time_zone"], ours, others - ours, assistants)


async def read_assistants(connection: Connection) -> tuple[Assistant, ...]:
    listing = await connection.ask_if_there("assist_pipeline/pipeline/list") or {"pipelines": []}
    return tuple(
        Assistant(
            each["name"],
            each["id"] == listing["preferred_pipeline"],
            each["tts_engine"],
            each["tts_voice"],
            each["tts_language"],
            # An agent that takes any language has "*".
            each["language"] if each["conversation_language"] == "*" else each["conversation_language"],
        )
        for each in listing["pipelines"]
    )


def engines_named_in(configs: dict[str, Json]) -> set[str]:
    """Return each `tts.` name in automations and scripts: entities, and old actions such as `tts.cloud_say`."""
    return set(re.findall(r"tts\.\w+", json.dumps(configs).replace("chime_tts.", "")))
