"""The add-on's options (config.yaml) as the program's environment variables, which every command reads."""

import json
from pathlib import Path

from ..cli.options import OPTIONS
from ..errors import RequestError

HTTP_URI = "http://0.0.0.0:10201"  # the port that config.yaml offers


def variables_from(options_file: Path) -> dict[str, str]:
    try:
        options = dict(json.loads(options_file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise RequestError(
            f"The add-on's options cannot be read from {options_file} ({error}). "
            "Save its configuration again and restart it."
        ) from error
    if options.get("engines") == []:
        raise RequestError(
            "The add-on has no engine. Choose at least one under Engines in its configuration."
        )
    if _text(options.get("http_key")) and not _text(options.get("http_uri")):
        options["http_uri"] = HTTP_URI
    return {option.variable: text for option in OPTIONS if (text := _text(options.get(option.field)))}


def _text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(filter(None, map(_text, value)))
    return "" if value is None else str(value).strip()
