"""Indic-Mio against its outside judges, and at full size."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.indic_mio.support import HINDI, prompt_reader, table, words
from tests.support.paths import ROOT, tool
from tests.support.server import COMMAND, Server, environment
from tests.support.smollm import smollm_folder
from tests.twins import mio, mio_weights, vocabulary
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.indic_mio.build.distances import kl_divergence
from wyoming_indic_tts.engines.indic_mio.build.exact import run_exactly
from wyoming_indic_tts.engines.indic_mio.build.int8 import build_checked_int8
from wyoming_indic_tts.engines.indic_mio.build.lm_builder import build_language_model
from wyoming_indic_tts.engines.indic_mio.build.material import Material
from wyoming_indic_tts.engines.indic_mio.checkpoint import Checkpoint
from wyoming_indic_tts.engines.indic_mio.lm_session import OnnxLanguageModel
from wyoming_indic_tts.engines.indic_mio.prompt import Prompter
from wyoming_indic_tts.engines.indic_mio.tokens import PROMPT_HEAD, PROMPT_TAIL
from wyoming_indic_tts.progress import unreported
from wyoming_indic_tts.text.reader import read_aloud

PROSE = """\
The monsoon reached the coast four days late that year, and by then the wells in the upper village had \
turned to mud. My grandmother, who had kept the accounts of the temple for thirty years, said that she had \
seen worse, though she could not say when. Every morning she walked down to the bus stand to ask the drivers \
what the sky had looked like further south. They told her what she wanted to hear, and she paid them in tea.

When the rain came it came at night. We heard it first on the tin roof of the school, then on the banana \
leaves, and at last on our own tiles. Nobody slept. My uncle carried every pot in the house out to the \
courtyard, and my cousins stood among them with their mouths open. The power failed at two, as it always \
did, and we ate cold rice by the light of a bicycle lamp.

A week later the road was under water and the same people who had prayed for rain were writing to the \
district office about drains. The engineer arrived by boat. He measured the culvert, agreed that it was too \
small, and explained that a larger one had been approved eleven years earlier and would be built as soon as \
the money could be found. My grandmother asked him to stay for lunch, and wrote down everything he said.
"""


def judge(mode, checkpoint, out, text=""):
    script = ROOT / "tests/indic_mio/transformers_judge.py"
    subprocess.run(
        [tool("reference") / "bin/python", script, mode, checkpoint, out], input=text.encode(), check=True
    )
    return [(found["ids"].tolist(), found["logits"]) for found in map(np.load, sorted(out.glob("*.npz")))]


def ours(model, ids, prompt_length):
    return np.array([model.prefill(ids[:prompt_length]), *map(model.step, ids[prompt_length:])])


def test_our_graph_matches_transformers_qwen3(tmp_path):
    requests = judge("qwen3", tmp_path / "qwen3", tmp_path)
    checkpoint, rows = Checkpoint(tmp_path / "qwen3"), np.array([*range(500, 2900), 7, 3])
    build_language_model(checkpoint, tmp_path, rows, "fp32")
    model = OnnxLanguageModel(checkpoint, tmp_path, 1, prefix=requests[0][0][:3])
    assert [len(ids) for ids, _ in requests] == [150, 60]
    for ids, expected in requests:
        error = np.abs(ours(model, ids, len(ids) - 50) - expected[-51:, rows]).max()
        print(
            f"{len(ids) - 50} ids and 50 steps: largest error {error:.1e} in logits of {expected.std():.1f} RMS"
        )
        assert error < 1e-3


def test_int8_stays_close_on_real_weights(tmp_path):
    folder = smollm_folder()
    ((ids, expected),) = judge("text", folder, tmp_path, PROSE)
    checkpoint = Checkpoint(folder)
    material = Material(np.arange(checkpoint.config.vocabulary), [0, 2], [], [ids[:20], ids[90:110]], 0)
    record = build_checked_int8(checkpoint, tmp_path, material, 1, unreported)
    print(record)
    assert len(record["divergences"]) == 1 and 0.001 < record["divergences"][0] <= 0.01
    # The build's own reference is the checkpoint as Transformers runs it.
    exact = run_exactly(checkpoint, [ids[:1]], [ids], material.head_rows)
    assert kl_divergence(expected, exact) < 1e-6
    model = OnnxLanguageModel(checkpoint, tmp_path, 1)
    found = np.array([*model.extend([ids[:-50]], every_position=True)[0], *map(model.step, ids[-50:])])
    divergence, agreement = kl_divergence(expected, found), np.mean(expected.argmax(1) == found.argmax(1))
    print(f"{len(found)} positions: KL {divergence:.4f}, same best token {agreement:.1%}")
    assert divergence <= 0.01


@pytest.fixture(scope="module")
def real_tokenizer(tmp_path_factory):
    path = tmp_path_factory.mktemp("tokenizer") / "tokenizer.json"
    path.write_text(vocabulary.file_text(mio_weights.tokenizer(mio_weights.FULL)), "utf-8")
    return path


def test_the_full_size_twins_tokenizer_is_the_published_file(real_tokenizer):
    assert hashlib.sha256(real_tokenizer.read_bytes()).hexdigest() == sources.TOKENIZER.sha256


def test_prompt_ids_match_the_real_tokenizers(shared, real_tokenizer):
    prompter = Prompter(real_tokenizer)
    *plain, framed = json.loads((shared / "data/speech-core/indic_mio_tokenizer_fixtures.json").read_bytes())[
        "cases"
    ]
    assert len(plain) == 16
    assert [prompter.text_ids(case["text"]) for case in plain] == [case["ids"] for case in plain]
    text = framed["text"].removeprefix("<|im_start|>user\n").partition("<|im_end|>")[0]
    assert [*PROMPT_HEAD, *prompter.text_ids(text), *PROMPT_TAIL] == framed["ids"]
    (prompt,) = prompter.prompts(HINDI, "hi", "happy", 64, 384)
    assert list(prompt.ids) == [*PROMPT_HEAD, *plain[0]["ids"], *PROMPT_TAIL]


@pytest.mark.parametrize("backend", ["onnx", pytest.param("litert", marks=pytest.mark.long)])
def test_every_word_of_every_announcement_reaches_the_model_through_the_server(backend, tmp_path, shared):
    mio.fill(tmp_path)
    read = prompt_reader(tmp_path)
    rows = table(shared / "data/announcements.tsv")
    assert len(rows) == 240
    options = ("--engine", "indic-mio", "--mio-backend", backend, "--standby", "off", "--cache-size", 0)
    with Server(tmp_path, *options, "--threads", 1, "--debug") as server:
        server.wait_until_ready()
        for row in rows:
            start = len(server.log)
            assert server.say(row["text"], f"{row['language']}-mio-female").is_audible, row
            server.wait_for_log("Spoke", start)
            prompts = re.findall(r"Indic-Mio reads .* as (\[[\d, ]+\])", server.log[start:])
            expected = [sentence.text for sentence in read_aloud(row["text"], row["language"])]
            assert words(*(read(json.loads(ids)) for ids in prompts)) == words(*expected) != [], row


@pytest.fixture
def full_size(tmp_path):
    mio.fill(tmp_path / "data", full_size=True, language_graphs=False)
    yield tmp_path / "data"
    shutil.rmtree(tmp_path / "data")


def peak_memory(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


@pytest.mark.long
def test_memory_at_full_size(full_size):
    options = ("--engine", "indic-mio", "--mio-streaming")
    # In a process of its own, whose children are the command's alone.
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=2); "
    measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    command = [sys.executable, "-c", measure, *COMMAND, "download", *options]
    building = 1024 * int(subprocess.check_output(command, env=environment(full_size)))
    with Server(full_size, *options, "--standby", "off") as server:
        heard = server.say("ꯃꯤꯇꯩꯂꯣꯟ " * 7, "mni-mio-female")
        assert heard.is_audible and heard.seconds == pytest.approx(56 * 2.1 / 25, abs=0.6)
        serving = sum(map(peak_memory, [psutil.Process(server.process.pid), *server.workers("indic-mio")]))
    print(f"building {building / 1e9:.2f} GB, serving {serving / 1e9:.2f} GB")
    assert building < 2e9
    assert 0.8e9 < serving < 1.5e9
