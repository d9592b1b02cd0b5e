"""Transcribe clips with Whisper. It runs in the reference environment; see whisper.py."""

import json
import sys

import numpy as np
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

job = json.load(sys.stdin)
processor = WhisperProcessor.from_pretrained(job["model"])
model = WhisperForConditionalGeneration.from_pretrained(job["model"], dtype=torch.float32)
clips = list(np.load(job["clips"]).values())
features = processor(clips, sampling_rate=16000, return_tensors="pt", return_attention_mask=True)
tokens = model.generate(**features, language=job["language"], task="transcribe", max_new_tokens=160)
heard = processor.batch_decode(tokens, skip_special_tokens=True)
# Whisper's own normaliser makes "twenty two" and "22" the same word.
normalize = EnglishTextNormalizer({}) if job["language"] == "en" else str.strip
print(json.dumps([[normalize(a), normalize(b)] for a, b in zip(job["expected"], heard, strict=True)]))
