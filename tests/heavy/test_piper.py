"""The Piper engine on its real English voice, with `piper-tts` itself as the judge."""

import json
import shutil
from pathlib import Path
from threading import Event

import numpy as np
import onnx
import pytest

from tests.piper.inventories import COUNTS, VOWEL_CLUSTERS
from tests.support.server import Server
from wyoming_indic_tts.audio.pcm import resample
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.engines.piper.provider import PiperProvider
from wyoming_indic_tts.engines.piper.sources import MODELS, REPOSITORY, model_for
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.progress import unreported
from wyoming_indic_tts.settings import Settings

SPEAKERS = {speaker.name: speaker for speaker in PiperProvider(Settings()).speakers()}
TEXT = "The washing machine has finished."


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    settings = Settings(data_dir=tmp_path_factory.mktemp("piper"))
    PiperProvider(settings).provide(SPEAKERS["piper-ljspeech"], "en", unreported)
    return settings


@pytest.fixture(scope="module")
def engine(downloaded):
    return PiperProvider(downloaded).load()


def say(engine, text=TEXT, language="en", name="piper-ljspeech", seed=0):
    return np.concatenate(list(engine.speak(Phrase(text, language, SPEAKERS[name], seed=seed), Event())))


def install_copy(downloaded, folder, name, language, **changes):
    """Put the English voice where another would be, with its configuration changed. Returns the paths."""
    settings = Settings(data_dir=folder)
    config, graph = (f.path(downloaded.models_dir) for f in model_for(SPEAKERS["piper-ljspeech"], "en").files)
    new_config, new_graph = (f.path(settings.models_dir) for f in model_for(SPEAKERS[name], language).files)
    new_config.parent.mkdir(parents=True)
    new_config.write_text(json.dumps(json.loads(config.read_bytes()) | changes))
    shutil.copy(graph, new_graph)
    return PiperProvider(settings).load(), new_config, new_graph


def test_every_file_is_in_the_repositorys_own_list():
    from huggingface_hub import hf_hub_download

    listing = json.loads(Path(hf_hub_download(REPOSITORY.name, "voices.json")).read_bytes())
    listed = {name for voice in listing.values() for name in voice["files"]}
    assert {file.name for model in MODELS for file in model.files} <= listed


def test_a_seed_gives_the_same_speech_whatever_came_before(engine):
    first = say(engine)
    other = say(engine, seed=1)
    assert sounds_like_speech(first)
    assert np.array_equal(say(engine), first)
    assert not np.array_equal(other[:9000], first[:9000])


def test_without_noise_the_audio_is_pipers_own(downloaded, tmp_path):
    from piper import PiperVoice, SynthesisConfig

    calm = {"noise_scale": 0, "noise_w": 0, "length_scale": 1}
    engine, _, graph = install_copy(downloaded, tmp_path, "piper-ljspeech", "en", inference=calm)
    (theirs,) = PiperVoice.load(graph).synthesize(TEXT, SynthesisConfig(normalize_audio=False))
    np.testing.assert_allclose(say(engine), resample(theirs.audio_float_array, theirs.sample_rate), atol=1e-3)


def test_brackets_are_not_read_as_phonemes(engine):
    assert np.array_equal(say(engine, "The [[door]] is open."), say(engine, "The door is open."))


def test_a_cancelled_phrase_gives_nothing(engine):
    cancelled = Event()
    cancelled.set()
    assert list(engine.speak(Phrase(TEXT, "en", SPEAKERS["piper-ljspeech"]), cancelled)) == []


def test_a_voice_with_many_speakers_is_told_which_and_hears_the_danda(downloaded, tmp_path):
    changes = {"espeak": {"voice": "bn"}, "num_speakers": 16}
    engine, _, graph = install_copy(downloaded, tmp_path, "piper-google", "bn", **changes)
    network = onnx.load(graph)
    # The export left a stray constant of this name.
    for node in network.graph.node:
        node.input[:] = ["stray" if name == "sid" else name for name in node.input]
    next(tensor for tensor in network.graph.initializer if tensor.name == "sid").name = "stray"
    network.graph.input.append(onnx.helper.make_tensor_value_info("sid", onnx.TensorProto.INT64, [1]))
    onnx.save(network, graph)
    with_danda, with_stop, bare = (say(engine, f"দরজা খোলা{end}", "bn", "piper-google") for end in "।. ")
    assert np.array_equal(with_danda, with_stop)
    assert not np.array_equal(with_danda, bare)


@pytest.mark.parametrize("which", [0, 1])
def test_a_damaged_file_is_named(downloaded, tmp_path, which):
    engine, *paths = install_copy(downloaded, tmp_path, "piper-pratham", "hi")
    paths[which].write_bytes(paths[which].read_bytes()[:1000])
    with pytest.raises(ModelError, match=f"{paths[which].name} is damaged"):
        say(engine, "नमस्ते", "hi", "piper-pratham")


def test_as_the_standby_it_speaks_what_it_can_and_espeak_the_rest(downloaded):
    with Server(downloaded.data_dir, "--standby", "piper") as server:
        assert server.say(TEXT, "en-mio-female").is_audible
        server.wait_for_log(r"standby \(Piper\) speaks in place of en-mio-female")
        assert server.say("ਦਰਵਾਜ਼ਾ ਖੁੱਲ੍ਹਾ ਹੈ।", "pa-mio-female").is_audible
        server.wait_for_log(r"standby \(eSpeak NG\) speaks in place of pa-mio-female")


DEVICES = (
    "kitchen light, bedroom fan, front door, water pump, geyser, fridge, washing machine, garage gate, "
    "bathroom heater, television, living room, window, air purifier, microwave oven, thermostat, "
    "smoke alarm, dishwasher, porch camera, vacuum cleaner, boiler"
)


@pytest.mark.parametrize(("language", "word"), [("ta", "அணைந்தது"), ("kn", "ಆಗಿದೆ"), ("gu", "ચાલુ")])
def test_english_names_reach_an_indic_voice_in_phonemes_that_it_knows(
    downloaded, tmp_path, monkeypatch, language, word
):
    from piper import PiperVoice

    counts, given, to_ids = COUNTS[language], [], PiperVoice.phonemes_to_ids
    changes = {"espeak": {"voice": language}, "phoneme_counts": counts, "vowel_clusters": VOWEL_CLUSTERS}
    engine, *_ = install_copy(downloaded, tmp_path, "piper-google", language, **changes)
    monkeypatch.setattr(
        PiperVoice, "phonemes_to_ids", lambda self, each: given.extend(each) or to_ids(self, "a")
    )
    say(engine, f"{DEVICES} {word}.", language, "piper-google")
    assert len(given) > 200 and {each for each in given if counts.get(each, 0) < 100} == {","}
