"""Homes for the finder, with no connection."""

from pathlib import Path
from tempfile import gettempdir

from tests.support.home_assistant_fake import OURS, speak
from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.home_assistant.finder import Finder
from wyoming_indic_tts.home_assistant.home import Home
from wyoming_indic_tts.home_assistant.installation import Assistant, Installation
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.voices.catalog import Catalog

STATES = {
    "binary_sensor.front": ("off", {"friendly_name": "Front door"}),
    "binary_sensor.back": ("off", {"friendly_name": "Back door"}),
    "binary_sensor.gas": ("off", {"friendly_name": "Gas", "device_class": "gas"}),
    "sensor.tank": ("60", {"unit_of_measurement": "%"}),
    "sensor.heat": ("25.3", {"unit_of_measurement": "°C"}),
    "sensor.power": ("1234.5", {"unit_of_measurement": "W"}),
    "sensor.news": ("It rained", {}),
    "input_number.whistles": ("3.0", {"min": 1, "max": 4, "step": 1}),
    "input_select.meal": ("lunch", {"options": ["lunch", "dinner"]}),
}


def catalog_in(folder):
    settings = Settings(data_dir=Path(folder), engines=("indic-mio", "omnivoice"))
    return Catalog(settings, {name: provider_for(name, settings) for name in settings.engines})


CATALOG = catalog_in(Path(gettempdir()) / "no-such-data-folder")


def assistant(name="Ghar", language="hi", voice="hi-mio-male", engine=OURS, is_preferred=True):
    return Assistant(name, is_preferred, engine, voice, language, language)


def home_with(configs, states=None, assistants=(), **rest):
    states = (
        STATES
        | (states or {})
        | {each: ("on", {"friendly_name": each.partition(".")[2]}) for each in configs}
    )
    return Home(
        Installation(ours=frozenset({OURS}), assistants=tuple(assistants)),
        {
            each: {"entity_id": each, "state": state, "attributes": more}
            for each, (state, more) in states.items()
        },
        configs=configs,
        **rest,
    )


def find(*actions, others=None, states=None, assistants=(), home=None, **config):
    """The messages of a home with one automation, and the scripts and automations in `others`."""
    configs = {"automation.test": {"actions": list(actions), **config}} | (others or {})
    return Finder(CATALOG).find(home_with(configs, states, assistants, **(home or {})))


def message_of(template, voice="en-mio-female", **config):
    (message,) = find(speak(template, voice), **config)
    return message


def texts(*messages):
    return [each.text for message in messages for each in message.sentences]
