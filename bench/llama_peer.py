"""llama.cpp's time for a token, on random weights of Indic-Mio's shape. It runs in llama.cpp's environment.

Each line of input, {"prompts": [ids, ...], "steps": count}, is answered with the mean "prompt_ms" and
"token_ms". The prompts are continued together, so a step makes a token for each.
"""

import argparse
import ctypes
import json
import sys
import time
from pathlib import Path

import gguf
import llama_cpp as llama
import numpy as np

LAYERS, HIDDEN, MLP, HEADS, KV_HEADS, HEAD_SIZE, VOCABULARY = 28, 1024, 3072, 16, 8, 128, 164_480
CONTEXT = 512
FORMATS = {"Q8_0": llama.LLAMA_FTYPE_MOSTLY_Q8_0, "Q4_0": llama.LLAMA_FTYPE_MOSTLY_Q4_0}
LAYER_SHAPES = {
    "attn_norm": (HIDDEN,),
    "attn_q_norm": (HEAD_SIZE,),
    "attn_k_norm": (HEAD_SIZE,),
    "attn_q": (HEADS * HEAD_SIZE, HIDDEN),
    "attn_k": (KV_HEADS * HEAD_SIZE, HIDDEN),
    "attn_v": (KV_HEADS * HEAD_SIZE, HIDDEN),
    "attn_output": (HIDDEN, HEADS * HEAD_SIZE),
    "ffn_norm": (HIDDEN,),
    "ffn_gate": (MLP, HIDDEN),
    "ffn_up": (MLP, HIDDEN),
    "ffn_down": (HIDDEN, MLP),
}


def write_fp16(path: Path) -> None:
    writer = gguf.GGUFWriter(path, "qwen3")
    writer.add_block_count(LAYERS)
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(HIDDEN)
    writer.add_feed_forward_length(MLP)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(KV_HEADS)
    writer.add_key_length(HEAD_SIZE)
    writer.add_value_length(HEAD_SIZE)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_rope_freq_base(1e6)
    writer.add_vocab_size(VOCABULARY)
    writer.add_tokenizer_model("no_vocab")
    random = np.random.default_rng(0)

    def tensor(shape: tuple[int, ...]) -> np.ndarray:
        if len(shape) == 1:
            return np.ones(shape, np.float32)
        return (random.standard_normal(shape, np.float32) * 0.02).astype(np.float16)

    writer.add_tensor("token_embd.weight", tensor((VOCABULARY, HIDDEN)))
    writer.add_tensor("output_norm.weight", tensor((HIDDEN,)))
    layer = {name: tensor(shape) for name, shape in LAYER_SHAPES.items()}
    for index in range(LAYERS):
        for name, values in layer.items():
            writer.add_tensor(f"blk.{index}.{name}.weight", values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def make_models(folder: Path) -> None:
    """Both formats, by llama.cpp's own quantiser with its default choices."""
    folder.mkdir(parents=True, exist_ok=True)
    source, scratch = folder / "F16.partial", folder / "quantised.partial"
    write_fp16(source)
    for name, kind in FORMATS.items():
        options = llama.llama_model_quantize_default_params()
        options.ftype = kind
        if llama.llama_model_quantize(bytes(source), bytes(scratch), ctypes.byref(options)):
            sys.exit(f"llama.cpp could not make {name}")
        scratch.replace(folder / f"{name}.gguf")
    source.unlink()


class Generator:
    def __init__(self, path: Path, threads: int) -> None:
        model = llama.llama_model_load_from_file(bytes(path), llama.llama_model_default_params())
        if not model:
            sys.exit(f"llama.cpp could not load {path}")
        self._model, self._threads = model, threads
        self._contexts: dict[int, llama.llama_context_p] = {}
        self._batch = llama.llama_batch_init(CONTEXT, 0, 1)
        self._sampler = llama.llama_sampler_chain_init(llama.llama_sampler_chain_default_params())
        for stage in (
            llama.llama_sampler_init_top_k(50),
            llama.llama_sampler_init_temp(0.9),
            llama.llama_sampler_init_top_p(0.9, 1),
            llama.llama_sampler_init_dist(0),
        ):
            llama.llama_sampler_chain_add(self._sampler, stage)

    def timings(self, prompts: list[list[int]], steps: int) -> dict[str, float]:
        context = self._context_for(len(prompts))
        llama.llama_memory_clear(llama.llama_get_memory(context), False)
        asked = time.perf_counter()
        tokens = [self._next(context, {number: (0, ids)})[0] for number, ids in enumerate(prompts)]
        start = time.perf_counter()
        for step in range(steps):
            tokens = self._next(context, {n: (len(prompts[n]) + step, [t]) for n, t in enumerate(tokens)})
        return {
            "prompt_ms": (start - asked) * 1000 / len(prompts),
            "token_ms": (time.perf_counter() - start) * 1000 / (steps * len(prompts)),
        }

    def _context_for(self, sequences: int) -> "llama.llama_context_p":
        if sequences not in self._contexts:
            options = llama.llama_context_default_params()
            options.n_ctx, options.n_seq_max = CONTEXT * sequences, sequences
            options.n_threads = options.n_threads_batch = self._threads
            self._contexts[sequences] = llama.llama_init_from_model(self._model, options)
        return self._contexts[sequences]

    def _next(
        self, context: "llama.llama_context_p", additions: dict[int, tuple[int, list[int]]]
    ) -> list[int]:
        """Add ids to sequences, each from a position, in one pass, and sample each one's next token."""
        batch, ends = self._batch, []
        batch.n_tokens = 0
        for sequence, (position, ids) in additions.items():
            for offset, token in enumerate(ids):
                row, batch.n_tokens = batch.n_tokens, batch.n_tokens + 1
                batch.token[row], batch.pos[row] = token, position + offset
                batch.n_seq_id[row], batch.seq_id[row][0] = 1, sequence
                batch.logits[row] = offset == len(ids) - 1
            ends.append(batch.n_tokens - 1)
        if llama.llama_decode(context, batch):
            sys.exit("llama.cpp could not decode")
        return [int(llama.llama_sampler_sample(self._sampler, context, row)) for row in ends]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the GGUF files are kept")
    parser.add_argument("format", choices=FORMATS, nargs="?", help="without one, only make the files")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    llama.llama_backend_init()
    if arguments.format is None:
        if not all((arguments.folder / f"{name}.gguf").exists() for name in FORMATS):
            make_models(arguments.folder)
        return
    generator = Generator(arguments.folder / f"{arguments.format}.gguf", arguments.threads)
    print("ready", flush=True)
    for line in sys.stdin:
        print(json.dumps(generator.timings(**json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
