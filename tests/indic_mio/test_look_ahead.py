"""Whether to stream, and how far to look ahead, is measured on the model at hand."""

import io
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from tests.indic_mio.support import FEMALE
from tests.twins import mio
from wyoming_indic_tts.audio.pcm import SAMPLE_RATE, read_sound
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.indic_mio.build import look_ahead
from wyoming_indic_tts.engines.indic_mio.build.codec_builder import build_decoder
from wyoming_indic_tts.engines.indic_mio.build.distances import log_mel_distances
from wyoming_indic_tts.engines.indic_mio.build.look_ahead import measure_look_ahead, through_opus
from wyoming_indic_tts.engines.indic_mio.build.material import SENTENCES
from wyoming_indic_tts.engines.indic_mio.codec_session import OnnxDecoder
from wyoming_indic_tts.engines.indic_mio.findings import streaming_figures
from wyoming_indic_tts.engines.indic_mio.take_guard import BadTake
from wyoming_indic_tts.progress import unreported


def measured(engine, decoder):
    return measure_look_ahead(engine.prompter, engine.model, decoder, engine.embedding_of(FEMALE), unreported)


@pytest.mark.heavy
@pytest.mark.parametrize(("reach", "expected"), [(8, 8), (24, 16), (40, 32), (128, None)])
def test_the_smallest_look_ahead_that_is_as_close_as_opus_is_chosen(
    engines, mio_dir, tmp_path, reach, expected
):
    codec = sources.CODEC_CONFIG.path(tmp_path / "models").parent
    shutil.copytree(sources.CODEC_CONFIG.path(mio_dir / "models").parent, codec)
    mio.make_streamable(tmp_path, reach)
    build_decoder(codec, codec)
    record = measured(engines["onnx"], OnnxDecoder(codec, 1))
    assert record["look_ahead"] == expected
    *failed, last = record["trials"]
    assert all(trial["streamed_db"] > trial["opus_db"] for trial in failed)
    assert (last["streamed_db"] <= last["opus_db"]) == (expected is not None)
    assert f"{last['streamed_db']:.2f} dB" in streaming_figures(record)


@pytest.mark.heavy
def test_one_bad_chunk_is_not_hidden_by_the_good_ones(engines):
    class QuietAtFirst:
        """Exact, but for a short start that is 4 dB too quiet."""

        def decode(self, codes, speaker):
            return mio.hum(150, len(codes) / 25)

        def stream(self, speaker):
            settled = 0

            def decode(codes, unsettled):
                nonlocal settled
                audio = mio.hum(150, (settled + len(codes)) / 25)[settled * 960 :]
                is_short_start = settled + len(codes) <= 20
                settled += len(codes) - unsettled
                return audio * np.float32(0.63 if is_short_start else 1)

            return SimpleNamespace(decode=decode)

    assert measured(engines["onnx"], QuietAtFirst())["look_ahead"] == 16


def test_without_a_good_take_nothing_is_streamed(engines, monkeypatch):
    def generate(*_):
        raise BadTake("was looping")

    monkeypatch.setattr(look_ahead, "generate", generate)
    record = measured(engines["onnx"], engines["onnx"].decoder)
    assert record["look_ahead"] is None and "could not be measured" in streaming_figures(record)


def test_the_yardstick_is_opus_at_16_kilobits_on_hindi_speech(monkeypatch):
    command = ["espeak-ng", "-v", "hi", "--stdout", SENTENCES["streaming"][0] * 3]
    speech = read_sound(io.BytesIO(subprocess.check_output(command)))
    assert log_mel_distances(speech, through_opus(speech)).mean() == pytest.approx(1.6, abs=0.3)
    assert log_mel_distances(speech, -speech).max() == 0

    monkeypatch.setattr(look_ahead, "read_sound", lambda file: file)
    file = through_opus(speech)
    assert 8 * len(file.getvalue()) * SAMPLE_RATE / len(speech) == pytest.approx(16_000, rel=0.15)
    assert soundfile.info(file).subtype == "OPUS"
