"""int4 on real weights."""

import numpy as np
import pytest
from tokenizers import Tokenizer

from tests.support.smollm import smollm_folder
from wyoming_indic_tts.engines.indic_mio.build.distances import kl_divergence
from wyoming_indic_tts.engines.indic_mio.build.int4.build import build_int4
from wyoming_indic_tts.engines.indic_mio.build.int4.saved_steps import SavedSteps
from wyoming_indic_tts.engines.indic_mio.build.lm_builder import build_language_model
from wyoming_indic_tts.engines.indic_mio.build.material import Material
from wyoming_indic_tts.engines.indic_mio.build.quantise import Int4Matrix, pack
from wyoming_indic_tts.engines.indic_mio.checkpoint import Checkpoint
from wyoming_indic_tts.engines.indic_mio.lm_session import OnnxLanguageModel
from wyoming_indic_tts.progress import unreported

OPENINGS = (
    "The In A When After She He It We Most Many One During If For At On There This They Some Our My Although "
    "Before Every Since Two Why How Water Music"
)
# Written for this test, so the model has neither learnt it nor been calibrated on it.
UNSEEN = """\
The ferry left the northern jetty a little after six, carrying four motorcycles, a crate of ducklings and
rather more passengers than its licence allowed. Nobody complained. The bridge had been shut since the floods
in August, and the only other crossing lay ninety kilometres upstream, beyond a stretch of road that the bus
company no longer pretended to serve. An engineer from the irrigation department stood at the rail and
explained to anyone who would listen that the river had moved. Its main channel, he said, used to run beneath
the third pier; now it scoured the first, whose foundations were shallower by half. Sandbags would not help.
What was needed was a survey, then a budget, then two dry seasons, and he did not expect to see any of them
before he retired.

Bread behaves differently in a humid kitchen. Flour takes up moisture from the air, so a recipe that works in
January gives a slack, sticky dough in July, and the yeast, being warmer, races ahead of the gluten. Hold back
a tenth of the water, chill what remains, and judge the rise by its volume instead of by the clock. A loaf
that collapses in the oven has usually waited too long.

Interest on the loan is calculated daily and added to the balance at the end of each quarter. Borrowers who
repay early owe no penalty, but they must give thirty days of notice in writing, and any insurance bought
through the lender lapses on the same date. Disputes go first to the branch manager and afterwards to an
ombudsman, whose decision binds the bank though not the customer.

Why do owls turn their heads so far? Their eyes are tubes, fixed in the skull, and cannot swivel as ours do.
"""


def nearest(weights):
    """Plain rounding to four bits, in blocks of 32."""
    blocks = weights.reshape(len(weights), -1, 32)
    scales = np.abs(blocks).max(axis=-1) / np.float32(7)
    return Int4Matrix(32, pack((np.rint(blocks / scales[..., None]) + 8).astype(np.uint8)), scales)


@pytest.mark.long
def test_int4_keeps_a_real_model_close_to_fp32(tmp_path):
    source = smollm_folder()
    checkpoint = Checkpoint(source)
    tokenizer = Tokenizer.from_file(source / "tokenizer.json").compile()
    rows = np.arange(checkpoint.config.vocabulary)
    prompts = [list(tokenizer.encode(word).ids) for word in OPENINGS.split()]
    material = Material(rows, [0, 2], prompts[:29], prompts[29:], longest_take=128)

    own = build_int4(
        checkpoint, tmp_path / "fitted", SavedSteps(tmp_path / "work", "job"), material, 2, unreported
    )
    build_language_model(checkpoint, tmp_path / "fp32", rows, "fp32")
    build_language_model(
        checkpoint,
        tmp_path / "int4",
        rows,
        "int4",
        matrices=lambda *place: nearest(checkpoint.matrix(*place)),
    )

    ids = list(tokenizer.encode(" ".join(UNSEEN.split())).ids)
    exact, plain, fitted = (
        OnnxLanguageModel(checkpoint, tmp_path / name, 2).extend([ids], every_position=True)[0]
        for name in ("fp32", "int4", "fitted")
    )
    sizes = [(tmp_path / name / "weights.bin").stat().st_size for name in ("int4", "fitted")]
    print(len(ids), "tokens", kl_divergence(exact, plain), kl_divergence(exact, fitted), own, sizes)
    assert kl_divergence(exact, plain) > 0.15
    assert kl_divergence(exact, fitted) <= 0.10
    assert 0.01 < own["divergences"][0] <= 0.10
    assert sizes[1] < 1.2 * sizes[0], "the fidelity must not come from keeping 8 bits"
