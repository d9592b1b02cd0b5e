"""What the tests of Indic-Mio share."""

import csv
import itertools
import unicodedata
from dataclasses import replace
from threading import Event

from tokenizers import Tokenizer

from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.indic_mio.provider import IndicMioProvider
from wyoming_indic_tts.engines.indic_mio.tokens import END_OF_TEXT, PROMPT_HEAD, PROMPT_TAIL
from wyoming_indic_tts.engines.speaking import Utterance
from wyoming_indic_tts.progress import unreported
from wyoming_indic_tts.settings import Settings

BACKENDS = ("onnx", "litert")
HINDI = "नमस्ते, आज मौसम बहुत अच्छा है"


def provider_in(data_dir, **settings):
    return IndicMioProvider(Settings(data_dir=data_dir, threads=1, local_files_only=True, **settings))


def provided(data_dir, **settings):
    provider = provider_in(data_dir, **settings)
    for speaker in provider.speakers():
        provider.provide(speaker, "hi", unreported)
    return provider


FEMALE, MALE, BASE = IndicMioProvider(Settings(threads=1)).speakers()


def say(engine, text=HINDI, language="hi", speaker=FEMALE, **fields):
    (audio,) = engine.speak(Phrase(text, language, speaker, **fields), Event())
    return audio


def streamed(engine, text=HINDI, speaker=FEMALE, after_steps=0):
    """Speak for a listener who comes after so many steps, and yield the utterance after each step."""
    utterance = Utterance(Phrase(text, "hi", speaker))
    engine.begin(utterance)
    for step in itertools.takewhile(lambda _: not utterance.is_over, itertools.count()):
        utterance.wants_chunks = step >= after_steps
        engine.step([utterance])
        yield utterance
    engine.forget(utterance)


class Spy:
    """Stands between the engine and a real language model, and notes what it is given."""

    def __init__(self, model):
        self._model, self.prompts, self.steps, self.batch_sizes = model, [], [], []

    def __getattr__(self, name):
        return getattr(self._model, name)

    def prefill(self, ids, sequence=0):
        self.prompts.append(tuple(ids))
        return self._model.prefill(ids, sequence)

    def step_together(self, tokens):
        self.steps += tokens.values()
        self.batch_sizes.append(len(tokens))
        return self._model.step_together(tokens)


def spied(engine):
    return replace(engine, model=Spy(engine.model))


def prompt_reader(data_dir):
    """A function from a prompt's ids to the text within its frame."""
    tokenizer = Tokenizer.from_file(sources.TOKENIZER.path(data_dir / "models")).compile()

    def read(ids):
        head, text, tail = (
            ids[: len(PROMPT_HEAD)],
            ids[len(PROMPT_HEAD) : -len(PROMPT_TAIL)],
            ids[-len(PROMPT_TAIL) :],
        )
        assert (tuple(head), tuple(tail)) == (PROMPT_HEAD, PROMPT_TAIL)
        assert max(text) < END_OF_TEXT
        return tokenizer.decode(list(text), skip_special_tokens=False)

    return read


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def words(*texts):
    text = unicodedata.normalize("NFC", " ".join(texts))
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()
