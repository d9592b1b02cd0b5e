"""Whisper as the listener: how much of what should have been said does it hear?"""

import json
import os
import subprocess
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import regex

from tests.support.paths import tool
from wyoming_indic_tts.audio.pcm import SAMPLE_RATE, resample


def transcribe(clips, expected, language="en", model="openai/whisper-base"):
    """For each 24 kHz clip, what was expected and what was heard, both in the same written form."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/clips.npz", *(resample(clip, SAMPLE_RATE, 16000) for clip in clips))
        job = {"model": model, "language": language, "clips": f"{folder}/clips.npz", "expected": expected}
        judge = [tool("reference") / "bin/python", "-P", Path(__file__).with_name("whisper_judge.py")]
        env = os.environ | {"OMP_WAIT_POLICY": "passive"}  # spinning threads crawl beside other tests
        return json.loads(subprocess.check_output(judge, input=json.dumps(job), text=True, env=env))


def letters(text):
    return regex.findall(r"[\p{L}\p{M}]", text)


def share_heard(pairs, units=str.split):
    """The share of the expected words (or other units) that were heard, in their order."""
    matchers = [SequenceMatcher(None, units(a), units(b), autojunk=False) for a, b in pairs]
    heard = sum(block.size for matcher in matchers for block in matcher.get_matching_blocks())
    share = heard / sum(len(matcher.a) for matcher in matchers)
    print(f"Whisper heard {share:.1%}", *(f"{a} | {b}" for a, b in pairs if a != b), sep="\n")
    return share
