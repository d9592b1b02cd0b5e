"""Bad takes are refused, and real ones are not."""

import json

import numpy as np
import pytest

from tests.twins.mio import hum
from wyoming_indic_tts.engines.indic_mio.prompt import Prompt
from wyoming_indic_tts.engines.indic_mio.take_guard import BadTake, TakeGuard, check_audio
from wyoming_indic_tts.engines.indic_mio.tokens import CODES

SIX_SECONDS = "कल सुबह तेज़ बारिश होने की संभावना है इसलिए छत से सारे कपड़े उतार लीजिए।"
VARIED = np.random.default_rng(0).integers(0, CODES, 700).tolist()


def watch(codes, text=SIX_SECONDS, tag="", most_codes=768):
    guard = TakeGuard(Prompt(text + tag, (), len(text)), most_codes)
    for code in codes:
        guard.add(code)
    guard.finish()


def loop(period, length=150):
    codes = np.resize(VARIED[:period], length)
    codes[::20] = VARIED[300 : 300 + len(codes[::20])]
    return codes.tolist()


def few(count, length):
    return np.random.default_rng(1).integers(0, count, length).tolist()


@pytest.mark.parametrize(
    ("codes", "fault"),
    [
        pytest.param(VARIED[:30], "stopped after", id="cut to a fifth"),
        pytest.param(VARIED[:40], "stopped after", id="slow speech cut to a fifth"),
        pytest.param(VARIED[:450], "ran past", id="three times too long"),
        *(pytest.param(loop(period), "looping", id=f"loop of {period}") for period in (1, 7, 17, 33, 49)),
        pytest.param([*VARIED[100:160], *loop(23, 100)], "looping", id="a loop after a good start"),
        pytest.param(few(4, 150), "few codes", id="four codes"),
        pytest.param([*VARIED[:50], *few(8, 60), *VARIED[50:90]], "few codes", id="a long silence"),
    ],
)
def test_a_bad_take_is_refused(codes, fault):
    with pytest.raises(BadTake, match=fault):
        watch(codes)


def test_a_short_take_of_one_sound_is_refused():
    with pytest.raises(BadTake, match="few codes"):
        watch(few(2, 25), "ठीक है।")


def test_a_take_ends_where_the_back_end_is_full():
    watch(VARIED[:200], most_codes=200)
    with pytest.raises(BadTake, match="ran past 200"):
        watch(VARIED[:201], most_codes=200)


@pytest.mark.parametrize("codes_per_character", [1.3, 2.1, 2.6])
def test_a_real_take_passes(shared, codes_per_character):
    codes = json.loads((shared / "data/mio-take/take.json").read_bytes())["tokens"]
    watch(codes, (SIX_SECONDS * 2)[: round(len(codes) / codes_per_character)])


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("A.", 0.1),
        ("हाँ।", 0.2),
        ("हाँ।", 2.5),
        ("Through the night, though, we thought there might be thunder.", 2.4),
        ("OTP ꯑꯁꯤ 987654 ꯅꯤ꯫", 8),
        ("₹ ১২,৩৪,৫৬৭।", 9),
        ("IRCTC PNR NEFT RTGS IFSC.", 10),
        ("Well......... (((no)))!!!!!!!!!!", 0.6),
    ],
)
def test_numbers_english_and_very_short_texts_pass_at_any_likely_pace(text, seconds):
    watch(VARIED[: round(25 * seconds)], text, " <happy>")


def test_a_pause_or_a_word_said_twice_passes():
    watch([*VARIED[:20], *[9] * 40, *VARIED[100:145] * 2, *[8, 9] * 12])


def test_dead_air_is_heard_whatever_its_codes():
    def take(pause):
        room = np.random.default_rng(0).normal(0, 3e-4, round(24_000 * pause)).astype(np.float32)
        return np.concatenate([room, hum(150, 1), room, hum(150, 1) / 5, room])

    check_audio(take(1.5))
    with pytest.raises(BadTake, match=r"silent for 2\.\d s"):
        check_audio(take(2.5))
