"""Run in the reference environment: Transformers' logits, for our graph to be held against.

qwen3 FOLDER OUT    makes a random BF16 Qwen3 checkpoint there and judges two random sequences
text FOLDER OUT     judges the text on standard input with the checkpoint that is there
"""

import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, Qwen3Config, Qwen3ForCausalLM

torch.manual_seed(0)
torch.set_grad_enabled(False)
torch.set_num_threads(1)
mode, folder = sys.argv[1], Path(sys.argv[2])

if mode == "qwen3":
    sizes = {"hidden_size": 96, "intermediate_size": 200, "num_hidden_layers": 3, "vocab_size": 3000}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 128}
    rope = {"rope_type": "default", "rope_theta": 1e6}
    made = Qwen3ForCausalLM(Qwen3Config(**sizes, **heads, rope_parameters=rope, tie_word_embeddings=True))
    # The default initialisation is so small, and its norms so even, that a mistake would hardly show.
    for weights in made.parameters():
        weights.normal_(*((1, 0.3) if weights.ndim == 1 else (0, weights.shape[1] ** -0.5)))
    made.to(torch.bfloat16).save_pretrained(folder)
    sequences = [torch.randint(3000, (length,)) for length in (150, 60)]
    sequences[1][:3] = sequences[0][:3]
else:
    sequences = [torch.tensor(AutoTokenizer.from_pretrained(folder)(sys.stdin.read()).input_ids)]

model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
for number, ids in enumerate(sequences):
    np.savez(Path(sys.argv[3]) / f"{number}.npz", ids=ids, logits=model(ids[None]).logits[0])
