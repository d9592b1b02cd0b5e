"""An engine that is slow or faulty on cue, which no twin can be, inside the real server and worker.

Words in the text are the cues. Files in the data folder are the switches, and `journal` records the work.
A phrase is slow, in steps at which it can be paused, with "crawl" (for SCRIPTED_CRAWL_SECONDS), with "gate"
(until the gate opens), with "turnstile" (likewise, before its last chunk) or with SCRIPTED_REAL_TIME_FACTOR.
"""

import json
import os
import signal
import time
import zlib

import numpy as np

from wyoming_indic_tts.engines.base import Capabilities, CheckResult, Provider, Speaker
from wyoming_indic_tts.engines.indic_mio.provider import IndicMioProvider
from wyoming_indic_tts.engines.omnivoice.provider import OmniVoiceProvider
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.models import machine
from wyoming_indic_tts.models.requirements import Requirement
from wyoming_indic_tts.speech.workers.one_at_a_time import OneAtATime
from wyoming_indic_tts.speech.workers.process import memory_of_large_workers
from wyoming_indic_tts.text.lexicon.languages import LANGUAGES

STEP_SECONDS = 0.01
SECONDS_A_CHARACTER = 0.04
MEMORY_SWITCHES = set()


def _available_memory(real=machine.available_memory):
    """While "memory-is-short", one large engine takes all that there is."""
    return (
        0
        if any(switch.exists() for switch in list(MEMORY_SWITCHES)) and memory_of_large_workers()
        else real()
    )


machine.available_memory = _available_memory


def tone(phrase):
    """Syllables of a pitch and loudness that depend on all that the phrase holds."""
    mark = zlib.crc32(repr((phrase.text, phrase.speaker.content, phrase.emotion, phrase.seed)).encode())
    moments = np.arange(int(24000 * SECONDS_A_CHARACTER * len(phrase.text))) / 24000
    loudness = 0.02 + 0.9 * (mark % 7) / 7
    envelope = np.sin(2 * np.pi * 2 * moments) ** 2
    return (loudness * envelope * np.cos(2 * np.pi * (120 + mark % 9973 / 50) * moments)).astype(np.float32)


class ScriptedEngine:
    def __init__(self, settings):
        self._settings = settings
        self._latest = None

    def _note(self, what, phrase):
        entry = {"what": what, "text": phrase.text, "language": phrase.language, "emotion": phrase.emotion}
        with (self._settings.data_dir / "journal").open("a") as journal:
            journal.write(json.dumps(entry | {"speaker": phrase.speaker.name, "pid": os.getpid()}) + "\n")

    def speak(self, phrase, cancelled):
        cues = set(phrase.text.lower().replace(".", " ").split())
        audio = tone(phrase)
        self._latest = phrase
        self._note("start", phrase)
        crawl = float(os.environ.get("SCRIPTED_CRAWL_SECONDS", 2)) * ("crawl" in cues)
        if not self._work(phrase, cancelled, crawl, at_gate="gate" in cues):
            yield audio[: len(audio) // 2]
            return
        if "crash" in cues:
            os.kill(os.getpid(), signal.SIGABRT)
        if "freeze" in cues:
            os.kill(os.getpid(), signal.SIGSTOP)
        while "spin" in cues:
            pass
        if "bug" in cues:
            raise KeyError("codes")
        if "poison" in cues:
            audio[len(audio) // 2] = np.nan
        if "hush" in cues:
            audio *= 1e-5
        chunks = np.array_split(audio, max(1, len(audio) // 9600) if self._settings.mio_streaming else 1)
        for number, chunk in enumerate(chunks, 1):
            seconds = len(chunk) / 24000 * float(os.environ.get("SCRIPTED_REAL_TIME_FACTOR", 0))
            if not self._work(phrase, cancelled, seconds, "turnstile" in cues and number == len(chunks)):
                return
            yield chunk
        self._note("end", phrase)

    def _work(self, phrase, cancelled, seconds, at_gate):
        """Do steps for `seconds`, not counting pauses, and until the gate is open. False if cancelled."""
        while seconds > 0 or (at_gate and not (self._settings.data_dir / "gate-is-open").exists()):
            began = time.monotonic()
            time.sleep(min(STEP_SECONDS, seconds) if seconds > 0 else STEP_SECONDS)
            seconds -= time.monotonic() - began
            if cancelled.is_set():
                self._note("cancelled", phrase)
                return False
            if self._latest is not phrase:
                self._latest = phrase
                self._note("resumed", phrase)
        return True


class ScriptedBatches(OneAtATime):
    """With SCRIPTED_BATCH, so many phrases share each step. The cue "retake" voids a phrase's chunks."""

    def __init__(self, engine, size):
        super().__init__(engine)
        self._size = size

    def step(self, batch):
        for utterance in batch:
            super().step([utterance])
            if (
                "retake" in utterance.phrase.text
                and (self._engine._settings.data_dir / "gate-is-open").exists()
            ):
                utterance.chunks_are_void = True

    def most_together(self, utterances):
        return self._size

    def marginal_cost(self):
        return 0.2


class Models(Requirement):
    def __init__(self, engine, data_dir):
        super().__init__(f"{engine} models", engine, "the models")
        self._data_dir = data_dir

    def state(self):
        return "absent" if (self._data_dir / "models-are-absent").exists() else "ready"

    def absence(self):
        return "The models are absent."

    def make(self, progress):
        with (self._data_dir / "tries").open("a") as tries:
            tries.write(f"{time.time()}\n")
        if not (self._data_dir / "hub-is-up").exists():
            raise ModelError("The hub refused the download.")
        (self._data_dir / "models-are-absent").unlink(missing_ok=True)


class Design(Requirement):
    def __init__(self, engine, data_dir):
        super().__init__("design", engine, "the design")
        self._data_dir = data_dir

    def state(self):
        if (self._data_dir / "omni-is-buggy").exists():
            raise KeyError("codes")
        return "absent" if (self._data_dir / "omni-is-undesigned").exists() else "ready"

    def absence(self):
        return "It is not designed."

    def make(self, progress):
        while not self.is_ready():
            time.sleep(STEP_SECONDS)


class Scripted(Provider):
    credit = ("Tests", "https://example.org")
    is_large = True

    def speakers(self):
        languages = ("en", "hi", "mai", "sat", "ta")
        if os.environ.get("SCRIPTED_ALL_LANGUAGES"):
            languages = tuple(LANGUAGES)
        prefix = self.speaker_prefix
        return [Speaker(self.name, f"{prefix}-{who}", who, languages, who) for who in ("female", "male")]

    def sound_settings(self):
        return self.settings.mio_precision

    def memory_needed(self):
        MEMORY_SWITCHES.add(self.settings.data_dir / "memory-is-short")
        return 1

    def engine_requirements(self):
        return [Models(self.name, self.settings.data_dir)]

    def open_engine(self):
        engine, size = ScriptedEngine(self.settings), os.environ.get("SCRIPTED_BATCH")
        return ScriptedBatches(engine, int(size)) if size else engine

    def examine(self):
        yield CheckResult("Scripted", "ok", "")


class ScriptedMio(Scripted):
    name, title, speaker_prefix = "indic-mio", "Indic-Mio", "mio"
    has_emotions = is_default = True
    can_speak = IndicMioProvider.can_speak

    @property
    def capabilities(self):
        return Capabilities(streams=bool(self.settings.mio_streaming))


class ScriptedOmni(Scripted):
    name, title, speaker_prefix = "omnivoice", "OmniVoice", "omni"
    capabilities = Capabilities(shortest_sentence=12)
    design_words, parse_description = OmniVoiceProvider.design_words, OmniVoiceProvider.parse_description
    can_speak, note_on = OmniVoiceProvider.can_speak, OmniVoiceProvider.note_on

    def speaker_requirements(self, speaker, language):
        return [Design(self.name, self.settings.data_dir)]
