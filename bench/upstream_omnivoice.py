"""Time the `omnivoice` package on full-size random weights. Run it with the reference environment's Python.

It prints `ready`; then, for each line on standard input, it speaks once and prints a line of JSON. The
reference is already encoded and the vocoder is included, as in this project's own figures.
"""

import argparse
import json
import sys
import time

import torch
from omnivoice.models.omnivoice import OmniVoice, OmniVoiceConfig, VoiceClonePrompt
from omnivoice.utils.duration import RuleDurationEstimator
from transformers import HiggsAudioV2TokenizerConfig, HiggsAudioV2TokenizerModel, PreTrainedTokenizerFast
from transformers.initialization import no_init_weights

FRAME_RATE = 25
SAMPLE_RATE = 24_000
BACKBONE = {
    "model_type": "qwen3",
    "num_hidden_layers": 28,
    "hidden_size": 1024,
    "num_attention_heads": 16,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "intermediate_size": 3072,
    "vocab_size": 151_676,
    "rope_theta": 1e6,
}
STRIDES = [8, 5, 4, 2, 3]


def random_model(tokenizer: str) -> OmniVoice:
    codec = HiggsAudioV2TokenizerConfig(
        acoustic_model_config={
            "model_type": "dac",
            "downsampling_ratios": STRIDES,
            "upsampling_ratios": STRIDES,
        },
        target_bandwidths=[0.5, 1, 1.5, 2],
    )
    with no_init_weights():
        model = OmniVoice(OmniVoiceConfig(llm_config=dict(BACKBONE)))
        model.audio_tokenizer = HiggsAudioV2TokenizerModel(codec)
    codebooks = [values for name, values in model.named_buffers() if name.endswith(".embed")]
    for values in (*model.parameters(), *codebooks):
        # Of ordinary sizes: denormal numbers would slow the package unfairly, and silence would be trimmed.
        if values.dim() == 1 or values.shape[0] == values.shape[-1] == 1:
            values.data.fill_(1.0)
        else:
            values.data.uniform_(-1, 1).mul_(values[0].numel() ** -0.5)
    model.text_tokenizer = PreTrainedTokenizerFast(tokenizer_file=tokenizer)
    model.duration_estimator = RuleDurationEstimator()
    model.sampling_rate = SAMPLE_RATE
    return model.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokenizer", required=True, help="OmniVoice's tokenizer.json, or its twin")
    parser.add_argument("--text", required=True)
    parser.add_argument("--transcript", required=True)
    parser.add_argument("--language", default="hi")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--steps", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=2, help="of the reply, before padding")
    parser.add_argument("--reference-seconds", type=float, default=3)
    options = parser.parse_args()

    torch.set_num_threads(options.threads)
    torch.manual_seed(0)
    model = random_model(options.tokenizer)
    codes = torch.randint(1024, (8, round(options.reference_seconds * FRAME_RATE)))
    voice = VoiceClonePrompt(codes, options.transcript, 0.1)
    frames = round(options.seconds * FRAME_RATE)
    prompt = model._prepare_inference_inputs(
        options.text, frames, options.transcript, codes, options.language
    )
    print("ready", flush=True)
    for _ in sys.stdin:
        start = time.perf_counter()
        (audio,) = model.generate(
            options.text,
            options.language,
            voice_clone_prompt=voice,
            duration=(frames + 0.5) / FRAME_RATE,
            num_step=options.steps,
        )
        result = {
            "seconds": time.perf_counter() - start,
            "audio_seconds": len(audio) / SAMPLE_RATE,
            "positions": prompt["input_ids"].shape[-1],
        }
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
