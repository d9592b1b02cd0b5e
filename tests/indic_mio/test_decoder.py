"""The decoder and the ISTFT against upstream's own output."""

import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest
import yaml
from safetensors.numpy import save_file

from tests.indic_mio.support import table
from tests.twins import mio, mio_weights
from wyoming_indic_tts.audio.istft import BINS, HOP, WINDOW, istft
from wyoming_indic_tts.engines.indic_mio.build.codec_builder import build_decoder
from wyoming_indic_tts.engines.indic_mio.codec_session import OnnxDecoder

UPSTREAM = Path(__file__).with_name("miocodec")


@pytest.fixture(scope="module")
def shapes():
    rows = table(UPSTREAM / "tensors.tsv")
    return {row["name"]: tuple(map(int, row["shape"].split("x"))) for row in rows}


@pytest.mark.parametrize("frames", [2, 9])
def test_istft_inverts_a_plain_stft(frames):
    samples = np.random.default_rng(0).uniform(-1, 1, frames * HOP)
    padded = np.pad(samples, (WINDOW - HOP) // 2)
    hann = np.sin(np.pi * np.arange(WINDOW) / WINDOW) ** 2
    spectrum = np.fft.rfft([padded[HOP * n : HOP * n + WINDOW] * hann for n in range(frames)])
    np.testing.assert_allclose(
        istft(np.float32(spectrum.real), np.float32(spectrum.imag)), samples, atol=1e-5
    )


def test_istft_matches_upstream(shared):
    real, imaginary, expected = (
        np.fromfile(shared / f"data/speech-core/indic_mio_istft_{part}.bin", "<f4")
        for part in ("real", "imag", "pcm")
    )
    samples = istft(real.reshape(BINS, -1).T, imaginary.reshape(BINS, -1).T)
    assert samples.dtype == np.float32
    assert np.abs(samples - expected).max() < 1e-4
    assert np.linalg.norm(samples - expected) / np.linalg.norm(expected) < 1e-5


def test_the_full_size_twin_has_upstreams_tensors(shapes):
    assert mio_weights.decoder_shapes(mio_weights.FULL) == shapes


@pytest.mark.heavy
def test_decoder_matches_upstream(shapes, tmp_path):
    def weights(name):
        return mio_weights.scaled(
            name, np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shapes[name])
        )

    folder = tmp_path / "codec"
    folder.mkdir()
    save_file({name: weights(name) for name in shapes}, folder / "model.safetensors")
    (folder / "config.yaml").write_text(yaml.safe_dump(mio.codec_config(mio_weights.FULL)))
    build_decoder(folder, folder)
    decoder = OnnxDecoder(folder, 1)
    upstream = np.load(UPSTREAM / "decoded.npz")
    for count in (3, 20, 90):
        codes, speaker, expected = (upstream[f"{part}_{count}"] for part in ("codes", "global", "pcm"))
        error = np.abs(decoder.decode(codes, speaker) - expected).max()
        print(f"{count} codes: largest error {error:.1e}")
        assert error < 1e-3
    shutil.rmtree(folder)
