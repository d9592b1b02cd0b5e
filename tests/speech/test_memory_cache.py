from wyoming_indic_tts.speech import memory_cache
from wyoming_indic_tts.speech.memory_cache import KEPT_SECONDS, MemoryCache


def held(cache, keys):
    return "".join(key for key in keys if cache.load(key))


def test_the_least_recently_used_goes_first_and_nothing_too_large_displaces_the_rest():
    cache = MemoryCache(30)
    for key in "abcb":
        cache.store(key, bytes(10))
    cache.load("a")
    cache.store("d", bytes(10))
    cache.store("e", bytes(31))
    assert held(cache, "abcde") == "abd"


def test_what_is_not_used_expires(monkeypatch):
    now, cache = [0], MemoryCache()
    monkeypatch.setattr(memory_cache.time, "monotonic", lambda: now[0])
    for key in "ab":
        cache.store(key, b"pcm")
    now[0] = KEPT_SECONDS - 1
    cache.load("a")
    now[0] = KEPT_SECONDS + 1
    cache.discard_expired()
    assert held(cache, "ab") == "a"
