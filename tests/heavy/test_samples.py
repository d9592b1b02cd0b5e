"""What the real models' workflow does, tried on twins."""

import soundfile

from tests.support.samples import write_samples


def test_a_file_is_written_for_each_speaker_and_emotion(twins_dir, tmp_path):
    assert write_samples(twins_dir, "indic-mio", "ta", tmp_path / "report", online=False) == {}
    written = {path.stem: soundfile.read(path)[0].tobytes() for path in (tmp_path / "report").iterdir()}
    assert {"ta-mio-male", "ta-mio-female", "ta-mio-female-fear"} <= set(written)
    assert len(set(written.values())) == 8
