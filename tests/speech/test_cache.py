import dataclasses
import os

import pytest

from tests.support.scripted_engine import ScriptedMio, ScriptedOmni
from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.cache import PhraseCache, phrase_key

CLIP = bytes(range(250)) * 800  # 200 kB


def test_the_least_recently_used_goes_first_even_with_two_writers(tmp_path):
    server, command = PhraseCache(tmp_path, 1), PhraseCache(tmp_path, 1)
    for key in "abcd":
        server.store(key, CLIP)
    assert server.load("a") == CLIP
    command.store("e", CLIP)
    server.store("f", CLIP)
    assert [key for key in "abcdef" if server.load(key)] == ["a", "d", "e", "f"]
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1e6


@pytest.mark.parametrize("damage", [lambda b: b[:-2], lambda b: b"", lambda b: b[:99] + b"\xff" + b[100:]])
def test_a_damaged_entry_is_a_miss(tmp_path, damage):
    cache = PhraseCache(tmp_path, 1)
    cache.store("a", CLIP)
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.load("a") is None


def test_size_zero_neither_stores_nor_reads(tmp_path):
    PhraseCache(tmp_path, 1).store("a", CLIP)
    off = PhraseCache(tmp_path, 0)
    off.store("b", CLIP)
    assert off.load("a") is None and len(list(tmp_path.iterdir())) == 1


def test_everything_that_shapes_the_sound_is_in_the_key():
    provider = ScriptedMio(Settings())
    phrase = Phrase("text", "hi", provider.speakers()[0])
    changes = [{}, {"text": "other"}, {"language": "mr"}, {"emotion": "sad"}, {"seed": 1}]
    changes += [
        {"speaker": dataclasses.replace(phrase.speaker, **c)} for c in ({"content": "new"}, {"rate": 0.9})
    ]
    keys = {phrase_key(dataclasses.replace(phrase, **change), provider) for change in changes}
    keys.add(phrase_key(phrase, ScriptedMio(Settings(mio_precision="int4"))))
    assert len(keys) == len(changes) + 1


def test_entries_dated_in_the_future_are_evicted_like_any_other(tmp_path):
    cache = PhraseCache(tmp_path, 1)
    for key in "abcd":
        cache.store(key, CLIP)
    for entry in tmp_path.iterdir():
        os.utime(entry, ns=(0, entry.stat().st_mtime_ns + 10**18))
    for key in "efg":
        cache.store(key, CLIP)
    assert [key for key in "abcdefg" if cache.load(key)] == ["d", "e", "f", "g"]


def test_a_speaker_or_an_engine_can_be_removed_alone_from_the_disk_and_from_memory(tmp_path):
    cache, providers = PhraseCache(tmp_path, 5), (ScriptedMio(Settings()), ScriptedOmni(Settings()))
    keys = {s.name: phrase_key(Phrase("text", "hi", s), p) for p in providers for s in p.speakers()}
    for key in keys.values():
        cache.store(key, CLIP)
        cache.memory.store(key, CLIP)

    def left():
        return [name for name, key in keys.items() if cache.load(key) or cache.memory.load(key)]

    cache.forget(["mio-male", "*"])
    assert left() == ["mio-female", "omni-female", "omni-male"]
    cache.forget_engine("omnivoice")
    assert left() == ["mio-female"]


def test_the_entries_of_earlier_releases_go_since_they_may_hold_secrets(tmp_path):
    cache, digest = PhraseCache(tmp_path, 5), "0123456789abcdef" * 2
    cache.store("today", CLIP)
    for name in (f"{digest}.pcm", f"indic-mio.{digest[:12]}.{digest}.pcm"):
        (tmp_path / name).write_bytes(CLIP)
    cache.remove_outdated()
    assert len(list(tmp_path.iterdir())) == 1 and cache.load("today") == CLIP
