"""On the path of a server under test, this puts the scripted engine in the place of both large ones."""

import json
import os
import sys
from importlib import import_module

from wyoming_indic_tts import engines

engines._PROVIDERS["indic-mio"] = ("tests.support.scripted_engine", "ScriptedMio")
engines._PROVIDERS["omnivoice"] = ("tests.support.scripted_engine", "ScriptedOmni")

if os.environ.get("SCRIPTED_EVENTS") and "serve" in sys.orig_argv:
    import_module("tests.support.scripted_events").install()

for name, value in json.loads(os.environ.get("SHORTENED_LIMITS", "{}")).items():
    module, _, constant = name.rpartition(".")
    patched = import_module(f"wyoming_indic_tts.{module}")
    assert hasattr(patched, constant)
    setattr(patched, constant, value)
