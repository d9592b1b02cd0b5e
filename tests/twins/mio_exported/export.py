"""Make the files beside this one: toy graphs with the bundle's interface, from Google's own exporter.

They show that the loader reads what litert-torch writes, and not only what our twins' writer does.

    script/tools litert-torch
    ~/.cache/wyoming-indic-tts-tools/litert-torch/bin/python tests/twins/mio_exported/export.py
"""

from pathlib import Path

import litert_torch
import numpy as np
import torch
from torch import nn

HERE = Path(__file__).parent
VOCABULARY, ROWS, WIDTH, PROMPT, CONTEXT, CODES, BINS = 164_480, 128, 8, 64, 512, 384, 961


class Attention(nn.Module):
    """One head, in which ids, positions, keys and values all play different parts."""

    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(ROWS, WIDTH)
        self.qkv, self.head = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, ROWS)

    def project(self, ids, positions):
        return self.qkv(self.table(ids % ROWS) + torch.sin(positions[:, None].float())).chunk(3, -1)

    def logits(self, q, k, v, last):
        scores = (q @ k.T).masked_fill(torch.arange(len(k)) > last, -1e9)
        return self.head(scores.softmax(-1) @ v).repeat(1, VOCABULARY // ROWS)


class Prefill(Attention):
    def forward(self, ids, last_index):
        q, k, v = self.project(ids[0], torch.arange(PROMPT))
        cache = (nn.functional.pad(part, (0, 0, 0, CONTEXT - PROMPT))[None, None, None] for part in (k, v))
        return self.logits(q.index_select(0, last_index[None]), k, v, last_index), *cache


class Step(Attention):
    def forward(self, token, position, write_index, keys, values):
        q, k, v = self.project(token[0], position[0])
        here = (torch.arange(CONTEXT) == write_index)[:, None]
        keys, values = torch.where(here, k, keys), torch.where(here, v, values)
        return self.logits(q, keys[0, 0, 0], values[0, 0, 0], write_index), keys, values


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.speaker, self.bins = nn.Linear(128, 1), nn.Parameter(torch.randn(BINS, 1))

    def forward(self, codes, speaker, valid_tokens):
        frames = torch.stack([codes, codes + 1], -1).reshape(1, 1, -1).float() / 5000
        phase = self.bins * frames + self.speaker(speaker) + valid_tokens.float()
        return phase.cos(), phase.sin()


def export(module, name, *arguments):
    litert_torch.convert(module.eval(), arguments, enable_x64=True).export(
        str(HERE / f"indicmio-{name}.tflite")
    )


torch.manual_seed(0)
torch.set_grad_enabled(False)
prefill, step, decoder = Prefill(), Step(), Decoder()
step.load_state_dict(prefill.state_dict())
prompt, steps = torch.randint(VOCABULARY, (11,)), torch.randint(VOCABULARY, (5,))
codes, speaker = torch.randint(12_800, (2,)), torch.randn(128)

arguments = nn.functional.pad(prompt, (0, PROMPT - len(prompt)))[None], torch.tensor(len(prompt) - 1)
export(prefill, "text-prefill", *arguments)
first, *cache = prefill(*arguments)
logits = [first]
for place, token in enumerate(steps.tolist(), len(prompt)):
    arguments = torch.tensor([[token]]), torch.tensor([[place]]), torch.tensor(place), *cache
    following, *cache = step(*arguments)
    logits.append(following)
export(step, "token-step", *arguments)

arguments = nn.functional.pad(codes, (0, CODES - len(codes)))[None], speaker[None], torch.tensor(len(codes))
export(decoder, "audio-decoder", *arguments)
real, imag = (part[0, :, : 2 * len(codes)] for part in decoder(*arguments))
given = {"prompt": prompt, "steps": steps, "codes": codes, "speaker": speaker, "real": real, "imag": imag}
np.savez(HERE / "pytorch.npz", logits=torch.cat(logits)[:, :ROWS], **given)
