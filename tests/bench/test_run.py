import json
import os
import subprocess
import sys

import pytest

from bench import testbed
from tests.support.paths import ROOT
from wyoming_indic_tts.speech.workers import child


@pytest.mark.heavy
def test_a_scenario_runs_the_real_server_and_leaves_the_users_data_alone(twins_dir, tmp_path):
    command = [
        sys.executable,
        "-m",
        "bench",
        "--json",
        "--only",
        "cache",
        "--rounds",
        "1",
        "--data-dir",
        twins_dir,
    ]
    no_peers = os.environ | {"TOOLS_DIR": str(tmp_path / "tools")}
    done = subprocess.run(command, cwd=ROOT, env=no_peers, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    run, last = map(json.loads, done.stdout.splitlines())
    assert last == {"ratios": {}}
    assert run["missing"] == {"wyoming-piper": "run script/tools wyoming-piper"}
    assert run["weights"]["indic-mio"].startswith("tiny twins")
    hit = run["figures"]["cache hit"]
    assert hit["audio_seconds"]["median"] > 1 and hit["peak_mb"]["median"] > 50
    assert {path.name for path in twins_dir.iterdir()} == {"models", "built"}


@pytest.mark.parametrize(("batched", "most"), [(True, 8), (False, 1)])
def test_unbatched_holds_a_worker_to_one_sequence(batched, most):
    code = "from wyoming_indic_tts.engines.indic_mio import lm_session; print(lm_session.MOST_SEQUENCES)"
    as_a_worker = [sys.executable, "-c", code, child.__name__, "indic-mio"]
    environment = testbed.Testbed(ROOT, threads=1, rounds=1).environment(batched)
    assert int(subprocess.check_output(as_a_worker, env=environment)) == most
