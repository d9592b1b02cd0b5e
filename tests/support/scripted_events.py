"""Notes in the scripted engine's journal of what the server itself does, so that a test can wait for it."""

import asyncio
import json
import os
from pathlib import Path

from wyoming_indic_tts.speech.synthesizer import Synthesizer
from wyoming_indic_tts.speech.upkeep.warming import Warming
from wyoming_indic_tts.speech.workers.job import Job


def note(what, text=""):
    with (Path(os.environ["WYOMING_INDIC_TTS_DATA_DIR"]) / "journal").open("a") as journal:
        journal.write(json.dumps({"what": what, "text": text}) + "\n")


def install():
    listen, ended, warm_voices = Job.listen, Synthesizer._ended, Warming.warm_voices

    def noting_listen(job, *given, **named):
        # A timer runs after all that is ready now, and so after the worker has been sent the new order.
        asyncio.get_running_loop().call_later(0.01, note, "awaited", job.phrase.text)
        return listen(job, *given, **named)

    def noting_ended(synthesizer, synthesis):
        ended(synthesizer, synthesis)
        note("measured", synthesis.provider.name)

    async def noting_warm_voices(*given):
        await warm_voices(*given)
        note("round")

    Job.listen, Synthesizer._ended, Warming.warm_voices = noting_listen, noting_ended, noting_warm_voices
