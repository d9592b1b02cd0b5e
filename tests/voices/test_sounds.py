import numpy as np
import pytest

from tests.voices.recordings import FORMATS, as_wav, encoded
from wyoming_indic_tts.audio.chimes import CHIMES, DEFAULT_CHIME
from wyoming_indic_tts.audio.pcm import SAMPLE_RATE
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.voices.sounds import HIGHEST_PEAK, Sounds


@pytest.fixture
def sounds(tmp_path):
    return Sounds(tmp_path / "sounds")


def tone(hertz=440, seconds=0.5, level=0.5):
    time = np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    return (level * np.sin(2 * np.pi * hertz * time)).astype(np.float32)


def pitch(samples):
    return np.argmax(np.abs(np.fft.rfft(samples, SAMPLE_RATE)))


def rms(samples):
    return np.sqrt(np.mean(np.square(samples)))


@pytest.mark.parametrize("name", CHIMES)
def test_a_built_in_sound_starts_at_once_and_neither_clicks_nor_clips(sounds, name):
    samples = sounds.samples(name.upper())
    assert 0.8 < len(samples) / SAMPLE_RATE <= 2 and samples.dtype == np.float32
    assert rms(samples[: SAMPLE_RATE // 50]) > 0.05 and np.abs(samples).max() <= HIGHEST_PEAK
    assert samples[0] == samples[-1] == 0 and np.abs(samples[-100:]).max() < 0.01
    assert not sounds.folder.exists()


def test_the_doorbell_falls_and_the_default_rises(sounds):
    doorbell, chime = sounds.samples("doorbell"), sounds.samples(DEFAULT_CHIME)
    assert (pitch(doorbell[:12000]), pitch(doorbell[14000:])) == (659, 523)
    assert pitch(chime[:3600]) < pitch(chime[4000:])


@pytest.mark.parametrize("kind", FORMATS)
def test_a_sound_in_any_format_is_the_same_added_or_copied_in(sounds, kind):
    audio = encoded(np.pad(tone(), SAMPLE_RATE), kind)
    sounds.add("मंदिर की घंटी", audio)
    (sounds.folder / f"Gate Bell.{kind}").write_bytes(audio)
    assert sounds.names() == [*CHIMES, "Gate Bell", "मंदिर की घंटी"]
    for name in ("मंदिर-की-घंटी", "gate_bell", f"gate bell.{kind}"):
        samples = Sounds(sounds.folder).samples(name)
        assert pitch(samples) == 440 and len(samples) / SAMPLE_RATE == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("level", [0.005, 1, 30])
def test_any_level_becomes_that_of_speech(sounds, level):
    sounds.add("siren", as_wav(tone(level=level), subtype="FLOAT"))
    assert rms(sounds.samples("siren")) == pytest.approx(0.1, rel=0.03)


def test_a_sharp_knock_is_held_down_by_its_peak(sounds):
    knock = tone(level=0.01)
    knock[1000] = 1
    sounds.add("knock", as_wav(knock))
    assert np.abs(sounds.samples("knock")).max() == pytest.approx(HIGHEST_PEAK, abs=0.01)


def test_an_own_sound_stands_in_for_a_built_in_one_until_it_is_removed(sounds):
    built_in = sounds.samples("doorbell")
    sounds.add("doorbell", as_wav(tone(300)))
    sounds.add("Doorbell", as_wav(tone(400)))
    assert pitch(sounds.samples("doorbell")) == 400
    assert [(each.name, each.overrides) for each in sounds.describe() if not each.is_built_in] == [
        ("Doorbell", True)
    ]
    assert [path.name for path in sounds.folder.glob("[!.]*")] == ["Doorbell.wav"]
    sounds.remove("DOORBELL")
    assert np.array_equal(sounds.samples("doorbell"), built_in)
    with pytest.raises(RequestError, match="built in"):
        sounds.remove("doorbell")


@pytest.mark.parametrize(
    ("audio", "reason"),
    [
        (lambda: b"not audio", "no sound"),
        (lambda: as_wav(tone(level=0)), "silent"),
        (lambda: as_wav(tone(seconds=32)), "limit of 30 seconds"),
    ],
)
def test_what_is_refused_leaves_the_old_sound(sounds, audio, reason):
    sounds.add("gate", as_wav(tone()))
    with pytest.raises(RequestError, match=reason):
        sounds.add("gate", audio())
    assert pitch(sounds.samples("gate")) == 440


def test_a_name_is_never_a_path(sounds, tmp_path):
    sounds.add("gate", as_wav(tone()))
    (tmp_path / "private.wav").write_bytes(as_wav(tone()))
    for name in ("../private", "../private.wav", str(tmp_path / "private.wav"), "sounds/gate", "", "a\0"):
        assert sounds.samples(name) is None
        for change in (sounds.remove, lambda name: sounds.add(name, as_wav(tone(900)))):
            with pytest.raises(RequestError):
                change(name)
    assert (tmp_path / "private.wav").read_bytes() == as_wav(tone())


def test_a_damaged_file_is_listed_with_its_problem_and_logged_once(sounds, caplog):
    sounds.folder.mkdir()
    for name in ("gate.mp3", "chime.wav"):
        (sounds.folder / name).write_bytes(b"not audio")
    assert sounds.samples("gate") is None and pitch(sounds.samples("chime")[:3600]) == 784
    assert ["no sound" in each.problem for each in sounds.describe() if each.problem] == [True, True]
    assert len(caplog.records) == 2
    sounds.remove("gate")
    assert "gate" not in sounds.names()


def test_a_folder_of_a_newer_version_is_left_alone(sounds):
    sounds.add("gate", as_wav(tone()))
    assert (sounds.folder / ".version").read_text() == "1\n"
    (sounds.folder / ".version").write_text("2\n")
    assert sounds.names() == list(CHIMES)
    with pytest.raises(RequestError, match="newer release"):
        sounds.add("gate", as_wav(tone(900)))


def test_the_fingerprint_follows_names_and_contents_and_nothing_else(sounds):
    empty = sounds.fingerprint()
    sounds.add("Gate", as_wav(tone()))
    added = sounds.fingerprint()
    for name in ("nothing", "doorbell"):
        with pytest.raises(RequestError):
            sounds.remove(name)
    sounds.add("Gate", as_wav(tone()))
    assert sounds.fingerprint() == added != empty
    (sounds.folder / "Gate.wav").write_bytes(as_wav(tone(880)))  # in place, as a copy over Samba does
    assert sounds.fingerprint() not in (empty, added)
    sounds.remove("Gate")
    assert sounds.fingerprint() == empty
