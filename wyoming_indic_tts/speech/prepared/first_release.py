"""Working out the sentences of a record from the first release, which kept only each phrase's cache key.

A key is a hash, so it can confirm a guess and no more. Where none fits, the audio still plays in its order.
"""

import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ...engines.base import Phrase
from ...errors import PlainError
from ...voices.catalog import Voice
from ..phrases import PAUSE_BETWEEN_SENTENCES, PAUSE_WITHIN_SENTENCE
from ..synthesizer import Synthesizer
from .reading import Wording
from .record import Clip, StoredSentence

# What that release put into a key, under every setting that it had.
_MIO, _CODEC, _BUNDLE = (
    "25feace00ca76c71c40b1e8d921fd3c2943c545e",
    "3a737f0de2c6324cb2fe40c1fbd1056c7add423d",
    "8c9c7589872ad637a5ee725cd20d4b63e0f86e24",
)
_OMNIVOICE = "onnx-community/OmniVoice-Onnx@65b5f5324837023204c6a6fa8c0c3ece2f1ab2bf"
_SOUND_SETTINGS = {
    "indic-mio": [
        *(
            f"indic-mio 1 onnx {precision} {decoding} {_MIO} {_CODEC} {_BUNDLE}"
            for precision in ("int8", "int4", "fp32")
            for decoding in ("whole", "streamed")
        ),
        f"indic-mio 1 litert {_BUNDLE} {_MIO}",
    ],
    "omnivoice": [f"1 {each} {steps} {_OMNIVOICE}" for each in ("int4", "fp32") for steps in range(1, 129)],
    "espeak": ["espeak 160"],
    "piper": ["piper 1"],
}
_BUILT_IN = {
    **{name: f"{name} {_MIO} {_BUNDLE}" for name in ("mio-female", "mio-male", "mio-base")},
    **{name: f"{name}-1" for name in ("omni-female", "omni-male")},
}


def stored_sentences(
    sizes: Mapping[str, int], wording: Wording, voice: Voice, synthesizer: Synthesizer
) -> tuple[list[StoredSentence], bool]:
    """Return which phrases say which sentence, with keys in place of digests, and
    whether the keys confirm the wording.

    `sizes` has each phrase's size by its key, in the order of speech. A repeated phrase is there once.
    """
    keys = list(sizes)
    with suppress(PlainError):
        phrases = [[synthesizer.phrase(segment, voice) for segment in each] for each in wording.phrases]
        distinct = list(dict.fromkeys(itertools.chain(*phrases)))
        if len(distinct) == len(keys):
            key_of = dict(zip(distinct, keys, strict=True))
            sentences = [
                replace(
                    sentence,
                    clips=tuple(Clip(key_of[p], c.pause) for p, c in zip(said, sentence.clips, strict=True)),
                )
                for sentence, said in zip(wording.sentences, phrases, strict=True)
            ]
            return sentences, all(key in _possible_keys(phrase) for phrase, key in key_of.items())
    return _shared_out(sizes, wording.sentences) or in_order(keys, voice.language), False


def in_order(keys: Sequence[str], language: str) -> list[StoredSentence]:
    """Return one sentence for audio of which nothing is known."""
    clips = tuple(Clip(key, PAUSE_BETWEEN_SENTENCES if at else 0.0) for at, key in enumerate(keys))
    return [StoredSentence("", language, None, clips)]


def _shared_out(sizes: Mapping[str, int], sentences: Sequence[StoredSentence]) -> list[StoredSentence]:
    """Give each sentence the phrases that suit its length, which restores the pauses and the repetitions."""
    keys, texts = list(sizes), list(dict.fromkeys(sentence.text for sentence in sentences))
    if not 0 < len(texts) <= len(keys):
        return []
    heard = [0, *itertools.accumulate(size or 1 for size in sizes.values())]
    written = list(itertools.accumulate(map(len, texts)))
    keys_of, start = {}, 0
    for at, text in enumerate(texts):
        ends = range(start + 1, len(keys) - len(texts) + at + 2)
        _, end = min((abs(heard[end] / heard[-1] - written[at] / written[-1]), end) for end in ends)
        keys_of[text], start = keys[start:end], end
    return [
        replace(
            sentence,
            text="",
            clips=tuple(
                Clip(key, PAUSE_WITHIN_SENTENCE if at else sentence.clips[0].pause)
                for at, key in enumerate(keys_of[sentence.text])
            ),
        )
        for sentence in sentences
    ]


def _possible_keys(phrase: Phrase) -> Iterator[str]:
    speaker = phrase.speaker
    content = _BUILT_IN.get(speaker.name, speaker.content)
    for settings, seed in itertools.product(_SOUND_SETTINGS.get(speaker.engine, ()), {phrase.seed, 0}):
        parts = [1, speaker.engine, settings, speaker.name, content, speaker.rate]
        parts += [phrase.text, phrase.language, phrase.emotion, seed]
        yield hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
