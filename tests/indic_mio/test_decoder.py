"""The decoder and the ISTFT against upstream's own output, and streaming on the same weights."""

import shutil
import zlib

import numpy as np
import pytest
import yaml
from safetensors.numpy import save_file

from tests.indic_mio.support import table
from tests.twins import mio, mio_weights
from wyoming_indic_tts.audio.istft import BINS, istft
from wyoming_indic_tts.engines.indic_mio.codec_builder import build_decoder
from wyoming_indic_tts.engines.indic_mio.codec_session import OnnxDecoder
from wyoming_indic_tts.engines.indic_mio.distances import error_db, spectral_error_db
from wyoming_indic_tts.engines.indic_mio.streaming import decode_streaming


@pytest.fixture(scope="module")
def shapes(shared):
    rows = table(shared / "data/miocodec/tensors.tsv")
    return {row["name"]: tuple(map(int, row["shape"].split("x"))) for row in rows}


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


def test_decoder_matches_upstream_and_streaming_follows_it(shared, shapes, tmp_path):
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
    upstream = np.load(shared / "data/miocodec/decoded.npz")
    for count in (3, 20, 90):
        codes, speaker, expected = (upstream[f"{part}_{count}"] for part in ("codes", "global", "pcm"))
        error = np.abs(decoder.decode(codes, speaker) - expected).max()
        print(f"{count} codes: largest error {error:.1e}")
        assert error < 1e-3

    streamed = np.concatenate([*decode_streaming(codes, lambda prefix: decoder.decode(prefix, speaker))])
    waveform, spectrum = error_db(expected, streamed), spectral_error_db(expected, streamed)
    print(f"streamed: the difference is {waveform:.1f} dB down, {spectrum:.1f} dB in magnitudes")
    # Random weights make much of the codes still to come. Audio out of place would give -3 dB.
    assert waveform > 3
    shutil.rmtree(folder)
