"""What the tests of Indic-Mio share."""

import csv
import unicodedata
from dataclasses import replace
from threading import Event

import numpy as np
from tokenizers import Tokenizer

from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.indic_mio.provider import IndicMioProvider
from wyoming_indic_tts.engines.indic_mio.tokens import END_OF_TEXT, PROMPT_HEAD, PROMPT_TAIL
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


def chunks(engine, text=HINDI, language="hi", speaker=FEMALE, **fields):
    return engine.speak(Phrase(text, language, speaker, **fields), Event())


def say(engine, *arguments, **fields):
    return np.concatenate(list(chunks(engine, *arguments, **fields)))


class Spy:
    """Stands between the loop and a real language model, and notes what it is given."""

    def __init__(self, model):
        self._model, self.prompts, self.steps = model, [], []
        self.longest_prompt, self.context = model.longest_prompt, model.context

    def prefill(self, ids):
        self.prompts.append(tuple(ids))
        return self._model.prefill(ids)

    def step(self, token):
        self.steps.append(token)
        return self._model.step(token)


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
