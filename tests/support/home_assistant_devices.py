"""Stand-ins for voice satellites, under Home Assistant's own code. This runs in Home Assistant's Python."""

import sys
import time
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import SimpleNamespace
from unittest.mock import Mock

from homeassistant import components
from homeassistant.components import assist_satellite

BYTES_A_SECOND = 32000


class Satellite(assist_satellite.AssistSatelliteEntity):
    _attr_name = "Kitchen"
    _attr_supported_features = assist_satellite.AssistSatelliteEntityFeature.ANNOUNCE

    def __init__(self, play):
        self._play = play

    async def async_announce(self, announcement):
        self._play(announcement.media_id)

    def async_get_configuration(self):
        return None

    async def async_set_configuration(self, config):
        pass

    def on_pipeline_event(self, event):
        pass


class EsphomeSpeaker:
    """It plays at real time from a buffer of 1 s, drops what does not fit, and stops after 5 s with no data."""

    def __init__(self):
        self.played = bytearray()
        self._last_write = None
        self._buffered = 0.0
        self._has_stopped = False

    def write(self, chunk):
        now = time.monotonic()
        waited = now - (self._last_write or now)
        self._last_write = now
        self._has_stopped |= waited > 5
        self._buffered = max(0.0, self._buffered - waited * BYTES_A_SECOND)
        if not self._has_stopped and self._buffered + len(chunk) <= BYTES_A_SECOND:
            self._buffered += len(chunk)
            self.played += chunk

    async def listen_to(self, stream):
        entity = Mock(_is_running=True, _send_tts_audio=self.write)
        await _esphome().EsphomeAssistSatellite._stream_tts_audio(entity, stream)


def _esphome():
    """The integration's satellite module, without the parts that need Bluetooth, USB and a device."""
    package = "homeassistant.components.esphome"
    if package not in sys.modules:
        sys.modules[package] = module_from_spec(find_spec(package))
        for name in ("usb", "bluetooth"):
            setattr(components, name, sys.modules.setdefault(f"{components.__name__}.{name}", Mock()))
        sys.modules[f"{package}.entry_data"] = SimpleNamespace(ESPHomeConfigEntry=object)
        sys.modules[f"{package}.entity"] = SimpleNamespace(
            EsphomeAssistEntity=type("Entity", (), {}), convert_api_error_ha_error=lambda function: function
        )
    return import_module(f"{package}.assist_satellite")
