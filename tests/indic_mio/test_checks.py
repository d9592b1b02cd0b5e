"""`doctor`'s checks pass on sound models, and each fails on the fault that it is there for."""

import shutil

import pytest

from tests.indic_mio.support import BACKENDS, provider_in
from tests.twins import mio_litert, mio_weights
from wyoming_indic_tts.engines.indic_mio import checks, sources
from wyoming_indic_tts.engines.indic_mio.build.int4 import timing
from wyoming_indic_tts.engines.indic_mio.checks import AUDIO, LOGITS, PREFILL

TINY = mio_weights.TINY


def findings(data_dir, **settings):
    provider = provider_in(data_dir, **settings)
    return {result.name: result for result in checks.examine(provider.settings, provider.speakers())}


def statuses(data_dir, **settings):
    return {name: finding.status for name, finding in findings(data_dir, **settings).items()}


@pytest.mark.parametrize("backend", BACKENDS)
def test_sound_twins_pass(mio_dir, backend):
    found = findings(mio_dir, mio_backend=backend)
    assert [found[name].status for name in (PREFILL, LOGITS, AUDIO)] == ["ok"] * 3


def test_what_is_absent_is_no_failure_and_nothing_is_made(own_dir, tmp_path):
    assert statuses(tmp_path / "empty") == dict.fromkeys((PREFILL, LOGITS, AUDIO), "absent")
    sources.PREFILL.path(own_dir / "models").unlink()
    found = statuses(own_dir)
    assert [found[name] for name in (PREFILL, LOGITS, AUDIO)] == ["ok", "absent", "absent"]
    shutil.rmtree(own_dir / "built")
    assert set(statuses(own_dir).values()) == {"absent"}
    assert not (own_dir / "built").exists()


def test_a_wrongly_bound_cache_fails_prefill_against_step(own_dir):
    graph = mio_litert.prefill(TINY, *mio_weights.language_model(TINY))
    outputs = graph.outputs
    graph.returning(logits=outputs["logits"], k=outputs["v"], v=outputs["k"])
    graph.write(sources.PREFILL.path(own_dir / "models"))
    assert statuses(own_dir, mio_backend="litert")[PREFILL] == "failed"
    assert statuses(own_dir)[LOGITS] != "ok"


def test_a_bundle_of_other_weights_fails_the_comparison(own_dir):
    tensors, same_as = mio_weights.language_model(TINY)
    tensors["model.norm.weight"][9:] *= -1
    mio_litert.token_step(TINY, tensors, same_as).write(sources.TOKEN_STEP.path(own_dir / "models"))
    codec = mio_weights.decoder(TINY)
    codec["wave_conv_upsample.weight"] = codec["wave_conv_upsample.weight"][:, :, ::-1]
    mio_litert.audio_decoder(TINY, codec).write(sources.AUDIO_DECODER.path(own_dir / "models"))
    found = statuses(own_dir)
    assert [found[name] for name in (PREFILL, LOGITS, AUDIO)] == ["ok", "failed", "failed"]


def test_a_damaged_bundle_is_a_finding_and_not_a_crash(own_dir):
    sources.PREFILL.path(own_dir / "models").write_bytes(b"oops")
    assert "prefill.tflite is damaged" in findings(own_dir)[LOGITS].detail


def test_a_back_end_that_does_not_fit_is_not_loaded(mio_dir, monkeypatch):
    monkeypatch.setattr(checks, "available_memory", lambda: 1000)
    assert "not checked" in findings(mio_dir)[PREFILL].detail


@pytest.mark.parametrize(("times", "words"), [((30, 20), "faster here, but"), ((21, 20), "no faster")])
def test_int4_is_timed_against_int8(mio_dir, monkeypatch, times, words):
    monkeypatch.setattr(checks, "has_fast_integer_kernels", lambda: True)
    monkeypatch.setattr(timing, "_step_seconds", lambda models: times)
    *_, result = provider_in(mio_dir).examine()
    assert words in result.detail and f"{times[0] / times[1]:.2f} times" in result.measurement


def test_where_int4_has_no_fast_kernel_that_is_said_and_nothing_is_timed(mio_dir, monkeypatch):
    monkeypatch.setattr(checks, "has_fast_integer_kernels", lambda: False)
    monkeypatch.setattr(checks, "time_int4", None)
    assert "no fast kernel" in checks.examine_int4(provider_in(mio_dir).settings).detail
