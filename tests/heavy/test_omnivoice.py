"""OmniVoice against the `omnivoice` package, on the same random weights and noise and Qwen's vocabulary."""

import json
import math
import shutil
import subprocess
import unicodedata
from dataclasses import replace
from itertools import product
from threading import Event

import numpy as np
import pytest

from tests.models.support import meet
from tests.omnivoice.support import Host
from tests.support.paths import ROOT, tool
from tests.twins import omni
from tests.twins.mio import hum
from tests.twins.omni_network import FULL, TINY, random_weights
from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.engines.omnivoice.cloning import condition_clip
from wyoming_indic_tts.engines.omnivoice.codes import MASK
from wyoming_indic_tts.engines.omnivoice.design import SENTENCES
from wyoming_indic_tts.engines.omnivoice.design_words import DESIGN_WORDS
from wyoming_indic_tts.engines.omnivoice.duration import estimate_frames, text_weight
from wyoming_indic_tts.engines.omnivoice.network import Backbone
from wyoming_indic_tts.engines.omnivoice.precision import copy_if_half, read_graph
from wyoming_indic_tts.engines.omnivoice.prompt import LANGUAGE_IDS
from wyoming_indic_tts.engines.omnivoice.reference import Reference, packed_reference
from wyoming_indic_tts.engines.omnivoice.repack import KERNELS, repack
from wyoming_indic_tts.engines.omnivoice.shaping import finish
from wyoming_indic_tts.engines.omnivoice.store import OmniVoiceStore
from wyoming_indic_tts.engines.omnivoice.tuning import MOST_DRIFT, time_kernels
from wyoming_indic_tts.engines.omnivoice.unmasking import schedule, unmask
from wyoming_indic_tts.engines.omnivoice.vocoder import Vocoder
from wyoming_indic_tts.engines.omnivoice.voice_files import reference_path
from wyoming_indic_tts.files import write_file
from wyoming_indic_tts.progress import unreported
from wyoming_indic_tts.text.lexicon.languages import LANGUAGES

SIZE = replace(TINY, vocabulary=FULL.vocabulary)
TEXTS = {
    "hi": "रसोई की बत्ती चालू कर दी गई है।",
    "ta": "விளக்கு இயக்கப்பட்டது.",
    "ur": "دروازہ کھلا ہے، بند کر دیجیے۔",
    "en": "The light [sigh] is on （again）.",
}
CASES = {
    f"{language}-{steps}-{'cloned' if cloned else 'designed'}": {
        "text": TEXTS[language],
        "language": language,
        "steps": steps,
        "seed": steps + cloned,
        "rate": 0.9 if language == "ta" else 1.0,
        "transcript": SENTENCES[language] if cloned else None,
        "codes": np.random.default_rng(steps).integers(0, MASK, (8, 75)).tolist(),
        "description": None if cloned or steps == 8 else "female, elderly",
    }
    for language, steps, cloned in product(TEXTS, (8, 16, 32), (False, True))
}
STEPS = range(1, 65)
BLOCKS = [(0x20, 0x250), (0x600, 0x780), (0x900, 0xE00), (0x1C50, 0x1C80), (0x2000, 0x20C0), (0xABC0, 0xAC00)]
CHARACTERS = [c for block in BLOCKS for c in map(chr, range(*block)) if unicodedata.category(c)[0] != "C"]


def clip_with_pauses(seed):
    random = np.random.default_rng(seed)
    pauses = [random.normal(0, 2e-4, 240 * random.integers(25, 160)) for _ in range(4)]
    parts = [pauses[0], hum(150, 0.75), pauses[1], hum(190, 0.5), pauses[2][:2400], hum(170, 1), pauses[3]]
    return (np.concatenate(parts) * random.uniform(0.3, 2.5)).astype(np.float32)


CLIPS = {f"clip{seed}": clip_with_pauses(seed) for seed in range(12)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judged")
    omni.fill(folder, full_size=True, size=SIZE)
    return folder


@pytest.fixture(scope="module")
def upstream(folder):
    weights = {
        name: w if isinstance(w, np.ndarray) else w.floats() for name, w in random_weights(SIZE).items()
    }
    np.savez(folder / "weights.npz", **weights)
    np.savez(folder / "clips.npz", **CLIPS)
    config = {
        "model_type": "qwen3",
        "num_hidden_layers": SIZE.layers,
        "hidden_size": SIZE.width,
        "num_attention_heads": SIZE.heads,
        "num_key_value_heads": SIZE.key_heads,
        "head_dim": SIZE.head_size,
        "intermediate_size": SIZE.inner,
        "vocab_size": SIZE.vocabulary,
        "rope_theta": SIZE.rope_base,
    }
    files = {"vocoder": str(folder / omni.VOCODER), "tokenizer": str(folder / omni.BUNDLE / "tokenizer.json")}
    questions = {"config": config, "cases": CASES, "steps": list(STEPS), "characters": CHARACTERS, **files}
    (folder / "questions.json").write_text(json.dumps(questions))
    subprocess.run([tool("reference") / "bin/python", ROOT / "tests/omnivoice/judge.py", folder], check=True)
    return json.loads((folder / "answers.json").read_text()) | dict(np.load(folder / "answers.npz"))


@pytest.fixture(scope="module")
def engines(folder):
    for requirement in Host(folder).provider.engine_requirements():
        meet(requirement)
    return {steps: Host(folder, omnivoice_steps=steps).provider.load() for steps in (8, 16, 32)}


@pytest.mark.parametrize("name", CASES)
def test_prompt_frames_codes_and_sound_equal_upstreams(folder, upstream, engines, name):
    case = CASES[name]
    engine = engines[case["steps"]]
    reference = case["transcript"] and Reference(np.array(case["codes"]), case["transcript"], 0.05)
    prompt = engine.prompter.prompt(case["text"], case["language"], reference, case["description"])
    frames = estimate_frames(case["text"], reference, case["rate"])
    assert np.array_equal(np.hstack([prompt.ids, np.full((8, frames), MASK)]), upstream[f"{name}/ids"])

    codes = unmask(engine.network, prompt, frames, case["steps"], case["seed"], Event())
    assert np.array_equal(codes, upstream[f"{name}/codes"])
    assert len(np.unique(codes)) > 30, "a twin that repeats a few codes would agree with anything"

    if reference:
        host = Host(folder)
        speaker = host.household(name, rate=case["rate"])
        write_file(reference_path(host.settings, speaker, "hi"), packed_reference(reference))
        (sound,) = engine.speak(Phrase(case["text"], case["language"], speaker, seed=case["seed"]), Event())
    else:
        sound = finish(engine.vocoder.decode(codes, Event()), None)
    np.testing.assert_allclose(sound, upstream[f"{name}/audio"], atol=2e-4)


@pytest.mark.parametrize("name", CLIPS)
def test_silence_and_level_are_treated_as_upstream_treats_them(upstream, name):
    prepared, rms = condition_clip(CLIPS[name])
    assert rms == pytest.approx(upstream[f"{name}/rms"])
    np.testing.assert_allclose(prepared, upstream[f"{name}/prepared"], atol=1e-4)
    np.testing.assert_allclose(finish(CLIPS[name], None), upstream[f"{name}/finished"], atol=2e-4)


def test_the_schedule_follows_upstreams_times_at_every_length(upstream):
    for steps, frames in product(STEPS, range(1, 376)):
        wanted = [math.ceil(8 * frames * gap) for gap in np.diff(upstream["times"][str(steps)])[:-1]]
        filled = np.minimum(np.cumsum(wanted), 8 * frames).tolist()
        assert np.cumsum(schedule(frames, steps)).tolist() == [*filled, 8 * frames], (steps, frames)


def test_every_character_of_our_scripts_weighs_what_it_does_upstream(upstream):
    pairs = zip(CHARACTERS, upstream["weights"], strict=True)
    assert [c for c, weight in pairs if text_weight(c) != weight and not "\u2070" <= c <= "\u209f"] == []


def test_upstream_knows_our_language_ids_and_design_words(upstream):
    assert {LANGUAGE_IDS.get(code, code) for code in LANGUAGES} <= set(upstream["languages"])
    assert not set(LANGUAGE_IDS) & set(upstream["languages"])
    assert sorted(word for words in DESIGN_WORDS.values() for word in words) == upstream["design words"]


def test_the_twin_backbone_computes_what_a_real_export_does(folder, upstream):
    inputs = np.random.default_rng(0).standard_normal((40, SIZE.width), np.float32)
    exported, twin = folder / "sdpa-fp32.onnx", folder / omni.BUNDLE / "fp32/llm_decoder.onnx"
    np.testing.assert_allclose(Backbone(exported, 1)(inputs), Backbone(twin, 1)(inputs), atol=1e-4)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("attention", ["sdpa", "eager"])
def test_a_real_export_can_be_timed_and_repacked(folder, upstream, tmp_path, kernel, attention):
    source, inputs = (
        folder / f"{attention}-int4.onnx",
        np.random.default_rng(0).standard_normal((40, SIZE.width)),
    )
    assert kernel in time_kernels(read_graph(source), folder, tmp_path)
    repack(read_graph(source), folder, kernel, tmp_path / "repacked.onnx", unreported)
    expected, found = (Backbone(path, 1)(inputs) for path in (source, tmp_path / "repacked.onnx"))
    assert np.linalg.norm(found - expected) < (1e-5 if kernel == "float" else MOST_DRIFT) * np.linalg.norm(
        expected
    )
    operators = [node.op_type for node in read_graph(tmp_path / "repacked.onnx").graph.node]
    assert (operators.count("MultiHeadAttention"), operators.count("Softmax")) == (SIZE.layers, 0)


def test_the_real_vocoder_exported_in_fp16_and_decoded_in_pieces_equals_pytorchs(folder, upstream, tmp_path):
    (tmp_path / omni.VOCODER).parent.mkdir(parents=True)
    shutil.copy(folder / "exported-vocoder.onnx", tmp_path / omni.VOCODER)
    store = OmniVoiceStore(Host(tmp_path).settings)
    store.decoders_in_float32.folder.mkdir(parents=True)
    copy_if_half(tmp_path / omni.VOCODER, store.decoders_in_float32.folder)
    assert list(store.decoders_in_float32.folder.iterdir())
    vocoder, expected = Vocoder(store), upstream["vocoder/audio"]
    found = vocoder.decode(upstream["vocoder/codes"], Event())
    np.testing.assert_allclose(found, expected, atol=2e-3 * expected.std())
