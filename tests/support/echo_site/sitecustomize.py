"""On the path of a process under test, this adds a fifth engine's one line to the registry."""

from wyoming_indic_tts import engines

engines._PROVIDERS["echo"] = ("tests.support.echo_engine", "EchoProvider")
