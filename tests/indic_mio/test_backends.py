"""The two back ends against each other, on twins made from one checkpoint."""

from pathlib import Path

import numpy as np
import pytest

from tests.indic_mio.support import HINDI, provided, say
from tests.twins import mio_litert, mio_weights
from tests.twins.mio_flatbuffer import Style
from wyoming_indic_tts.audio.istft import istft
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.indic_mio.build.distances import kl_divergence
from wyoming_indic_tts.engines.indic_mio.litert import LiteDecoder, LiteLanguageModel
from wyoming_indic_tts.engines.indic_mio.tokens import CODES, FIRST_SPEECH_ID, HEAD_ROWS, SAMPLES_PER_CODE

SOME_CODES = np.random.default_rng(0).integers(0, CODES, 384).tolist()
SPEAKER = mio_weights.noise("speaker", 128)
EXPORTED = Path(mio_litert.__file__).with_name("mio_exported")


@pytest.fixture(scope="module")
def exact(mio_dir):
    return provided(mio_dir, mio_precision="fp32").load()


def logits_of(model, prompt, steps=30):
    return np.array([model.prefill(prompt), *(model.step(FIRST_SPEECH_ID + c) for c in SOME_CODES[:steps])])


def test_logits_agree_for_one_request_after_another(exact, engines):
    for text in (HINDI, "ठीक", HINDI[::-1]):
        prompt = exact.prompts(text, "hi")[0].ids
        ours, theirs = logits_of(exact.model, prompt), logits_of(engines["litert"].model, prompt)
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-3)
        assert 0 < kl_divergence(theirs, logits_of(engines["onnx"].model, prompt)) < 0.01


@pytest.mark.parametrize("count", [1, 40, 384])
def test_audio_agrees_for_the_same_codes(engines, count):
    ours, theirs = (engine.decoder.decode(SOME_CODES[:count], SPEAKER) for engine in engines.values())
    assert len(ours) == count * SAMPLES_PER_CODE
    assert np.abs(ours - theirs).max() < 1e-3 * np.abs(ours).max()


def test_a_whole_phrase_agrees(exact, engines):
    np.testing.assert_allclose(say(exact), say(engines["litert"]), atol=1e-4)


def test_the_kept_prefix_changes_nothing(exact):
    prompt = exact.prompts(HINDI, "hi")[0].ids
    exact.model.rewind()
    in_one_pass = exact.model.extend([prompt])[0, 0]
    exact.model.prefill([5, 6, 7, 8])
    for _ in range(2):
        np.testing.assert_allclose(exact.model.prefill(prompt), in_one_pass, atol=1e-4)


def test_a_full_context_is_refused_and_not_overrun(engine):
    engine.model.prefill([5] * 64)
    for _ in range(engine.model.context - 64):
        engine.model.step(FIRST_SPEECH_ID)
    with pytest.raises(ValueError, match="do not fit"):
        engine.model.step(FIRST_SPEECH_ID)


@pytest.mark.parametrize(
    "style",
    [
        Style(reversed=True),
        Style(integers=np.int32, scalar=(1,)),
        Style(scalar=(1, 1), reversed=True),
        Style(naming="words", reversed=True),
        Style(naming="nothing"),
    ],
    ids=["shuffled", "int32 and rank 1", "rank 2", "named in words", "no signature"],
)
def test_any_export_of_the_bundle_is_bound_rightly(style, exact, tmp_path):
    size = mio_weights.TINY
    weights = mio_weights.language_model(size)
    prefill, step, decoder = (tmp_path / name for name in ("prefill", "step", "decoder"))
    mio_litert.prefill(size, *weights, style).write(prefill)
    mio_litert.token_step(size, *weights, style).write(step)
    mio_litert.audio_decoder(size, mio_weights.decoder(size), style).write(decoder)
    prompt = exact.prompts(HINDI, "hi")[0].ids
    found = logits_of(LiteLanguageModel(prefill, step, 1), prompt, 5)
    np.testing.assert_allclose(found, logits_of(exact.model, prompt, 5), rtol=1e-4, atol=1e-3)
    audio = LiteDecoder(decoder, 1).decode(SOME_CODES[:9], SPEAKER)
    np.testing.assert_allclose(audio, exact.decoder.decode(SOME_CODES[:9], SPEAKER), atol=1e-4)


def test_graphs_from_googles_exporter_give_what_pytorch_gave():
    given = np.load(EXPORTED / "pytorch.npz")
    model = LiteLanguageModel(EXPORTED / sources.PREFILL.name, EXPORTED / sources.TOKEN_STEP.name, 1)
    found = np.array([model.prefill(given["prompt"]), *map(model.step, given["steps"])])
    np.testing.assert_allclose(found, given["logits"][:, HEAD_ROWS % given["logits"].shape[1]], atol=1e-4)
    audio = LiteDecoder(EXPORTED / sources.AUDIO_DECODER.name, 1).decode(given["codes"], given["speaker"])
    np.testing.assert_allclose(audio, istft(given["real"].T, given["imag"].T), atol=1e-5)
