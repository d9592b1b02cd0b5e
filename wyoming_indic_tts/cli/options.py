"""The options that every command takes, from the command line or the environment."""

import argparse
import ipaddress
import math
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from .. import PROGRAM, __version__
from ..engines import ENGINE_NAMES, standby_engines
from ..errors import RequestError
from ..settings import FASTEST_RATE, LOUDEST_DB, SLOWEST_RATE, Settings

ENVIRONMENT_PREFIX = "WYOMING_INDIC_TTS_"
_SWITCH_WORDS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)


def _one_of(*choices: str) -> Callable[[str], str]:
    def convert(value: str) -> str:
        if value.lower() not in choices:
            raise ValueError(f"choose from {', '.join(choices)}")
        return value.lower()

    return convert


def _number(kind: type[int] | type[float], least: float, most: float = math.inf) -> Callable[[str], float]:
    def convert(value: str) -> float:
        try:
            number = kind(value)
        except ValueError:
            number = math.nan
        if not (least <= number <= most and number != math.inf):
            bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
            raise ValueError(f"give a {'whole ' if kind is int else ''}number {bounds}")
        return number

    return convert


def _decibels(value: str) -> float:
    return _number(float, -60, LOUDEST_DB)(value.lower().removesuffix("db"))


def _seconds_or_off(value: str) -> float:
    try:
        return math.inf if value.lower() == "off" else _number(float, 0)(value)
    except ValueError:
        raise ValueError("give a number of seconds, or off") from None


def _key(value: str) -> str:
    if not re.fullmatch("[!-~]+", value):
        raise ValueError("use only ASCII letters, digits and punctuation, with no spaces")
    return value


def _has_host_and_port(uri: str, *schemes: str) -> bool:
    try:
        parts = urlsplit(uri)
        return uri.partition("://")[0] in schemes and bool(parts.hostname) and parts.port is not None
    except ValueError:
        return False


def _wyoming_uri(value: str) -> str:
    if value == "stdio://" or re.fullmatch("unix://.+", value) or _has_host_and_port(value, "tcp"):
        return value
    raise ValueError("give tcp://HOST:PORT, unix://PATH or stdio://")


def _web_uri(value: str) -> str:
    if _has_host_and_port(value, "http", "tcp"):
        return value
    raise ValueError("give http://HOST:PORT")


def _network(value: str) -> str:
    try:
        ipaddress.ip_network(value, strict=False)
    except ValueError:
        raise ValueError("give an IP address or a network such as 192.168.1.0/24") from None
    return value


def _language(value: str) -> str:
    from ..text.lexicon.languages import find_language

    return find_language(value).code


def _switch(value: str) -> bool:
    if value.lower() not in _SWITCH_WORDS:
        raise ValueError("give true or false")
    return _SWITCH_WORDS[value.lower()]


@dataclass(frozen=True)
class Option:
    name: str
    metavar: str
    convert: Callable[[str], Any]
    help: str
    form: Literal["value", "list", "switch", "switch or its opposite", "switch or value"] = "value"
    setting: str = ""
    is_secret: bool = False

    @property
    def field(self) -> str:
        return self.setting or self.name.replace("-", "_")

    @property
    def variable(self) -> str:
        return ENVIRONMENT_PREFIX + self.name.replace("-", "_").upper()


OPTIONS = (
    Option("uri", "URI", _wyoming_uri, "tcp://HOST:PORT, unix://PATH or stdio:// (tcp://127.0.0.1:10200)"),
    Option(
        "data-dir", "DIR", lambda value: Path(value).expanduser().absolute(), "models, voices and the cache"
    ),
    Option(
        "engine",
        "NAME",
        lambda value: _one_of(*ENGINE_NAMES)(value),
        f"{', '.join(ENGINE_NAMES)} (all but piper)",
        "list",
        "engines",
    ),
    Option("voice", "ID", str, "the voice of a request that names none (hi-mio-female)"),
    Option("language", "TAG", _language, "a language to advertise (all)", "list", "languages"),
    Option("mio-backend", "NAME", _one_of("onnx", "litert"), "onnx or litert (onnx)"),
    Option("mio-precision", "NAME", _one_of("int8", "int4", "fp32"), "int8, int4 or fp32 (int8)"),
    Option(
        "mio-streaming",
        "",
        _switch,
        "play a phrase while it is being made: sooner, but not exact (decided by a measurement)",
        "switch or its opposite",
    ),
    Option("omnivoice-precision", "NAME", _one_of("int4", "fp32"), "int4 or fp32 (int4)"),
    Option("omnivoice-steps", "N", _number(int, 1, 128), "fewer is faster and rougher (16)"),
    Option(
        "standby",
        "NAME",
        lambda value: _one_of(*standby_engines(), "off")(value),
        "espeak, piper or off (espeak)",
    ),
    Option(
        "max-wait",
        "SECONDS",
        _seconds_or_off,
        "use the standby when a phrase would come later, or off (8 over Wyoming, and off elsewhere)",
    ),
    Option(
        "romanised", "WHEN", _one_of("auto", "off"), "read Hindi typed in Latin letters: auto or off (auto)"
    ),
    Option(
        "rate",
        "FACTOR",
        _number(float, SLOWEST_RATE, FASTEST_RATE),
        "the pace of all speech; below 1 is slower (1)",
    ),
    Option("volume", "DB", _decibels, "how much louder all speech is; below 0 is quieter (0)"),
    Option(
        "lead-in",
        "SECONDS",
        _number(float, 0, 10),
        "silence before each message, for speakers that wake slowly (0)",
    ),
    Option("cache-size", "MB", _number(float, 0), "0 turns the cache off (500)"),
    Option("web-uri", "URI", _web_uri, "serve the page at http://HOST:PORT (off)"),
    Option(
        "web-allow", "ADDRESS", _network, "an address or network that may use the page (loopback)", "list"
    ),
    Option("http-uri", "URI", _web_uri, "serve OpenAI-compatible speech routes at http://HOST:PORT (off)"),
    Option(
        "http-key",
        "KEY",
        _key,
        "the bearer token that those routes require; needed beyond loopback",
        is_secret=True,
    ),
    Option("home-assistant-url", "URL", str, "Home Assistant's address, to prepare what it will say (none)"),
    Option(
        "home-assistant-token",
        "TOKEN",
        _key,
        "a long-lived access token of one of its administrators",
        is_secret=True,
    ),
    Option(
        "auto-prepare",
        "",
        _switch,
        "prepare the messages found in Home Assistant without being asked (on)",
        "switch or its opposite",
    ),
    Option("threads", "N", _number(int, 1, 256), "threads for an engine (the usable cores, up to 8)"),
    Option("seed", "N", _number(int, 0, 2**63 - 1), "the same seed, voice and text give the same audio (0)"),
    Option("local-files-only", "", _switch, "never download", "switch"),
    Option("zeroconf", "NAME", str, "announce the server on the local network", "switch or value"),
    Option("debug", "", _switch, "log more, the spoken text included", "switch"),
)


def common_options(without: Sequence[str] = ()) -> argparse.ArgumentParser:
    """`without` leaves out the names that a command has options of its own for."""
    options = [option for option in OPTIONS if option.name not in without]
    parser = argparse.ArgumentParser(prog=PROGRAM, add_help=False, allow_abbrev=False)
    group = parser.add_argument_group("settings", f"Each also has a variable, {ENVIRONMENT_PREFIX}<NAME>.")
    parser.set_defaults(options=options)
    for option in options:
        forms: dict[str, dict[str, Any]] = {
            "value": {"metavar": option.metavar},
            "list": {"metavar": option.metavar, "action": "append"},
            "switch": {"action": "store_const", "const": "true"},
            "switch or its opposite": {"action": argparse.BooleanOptionalAction},
            "switch or value": {"metavar": option.metavar, "nargs": "?", "const": ""},
        }
        explanation = option.help + ("; repeatable" if option.form == "list" else "")
        group.add_argument(f"--{option.name}", dest=option.field, help=explanation, **forms[option.form])
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    return parser


def settings_of(arguments: argparse.Namespace) -> Settings:
    values: dict[str, Any] = {}
    for option in arguments.options:
        given, source = getattr(arguments, option.field), f"--{option.name}"
        if given is None:
            given, source = _from_environment(option), option.variable
        if given is not None and option.form == "list":
            words = [word for item in given for word in re.split(r"[\s,]+", item) if word] or given
            values[option.field] = tuple(dict.fromkeys(_converted(option, word, source) for word in words))
        elif given is not None:
            values[option.field] = _converted(option, str(given), source)
    settings = Settings(**values)
    if settings.zeroconf is not None and not settings.uri.startswith("tcp://"):
        raise RequestError("--zeroconf announces a network address. Give a tcp:// --uri or leave it out.")
    return settings


def settings_from(argv: Sequence[str]) -> Settings:
    return settings_of(common_options().parse_args(argv))


def _from_environment(option: Option) -> str | list[str] | None:
    value = os.environ.get(option.variable, "").strip()
    if not value:
        return None
    if option.form == "switch or value" and value.lower() in _SWITCH_WORDS:
        return "" if _switch(value) else None
    return [value] if option.form == "list" else value


def _converted(option: Option, value: str, source: str) -> Any:
    try:
        return option.convert(value)
    except ValueError as error:
        raise RequestError(
            f"{source} cannot be {'that' if option.is_secret else repr(value)}: {error}."
        ) from None
