"""Real weights that can be downloaded. SmolLM2 is Qwen3 less the Q/K norm, and small enough to be hurt by rounding."""

from pathlib import Path

from huggingface_hub import hf_hub_download

FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


def smollm_folder():
    """Each file is asked for by name, since a mirror of the hub may not list a repository."""
    paths = [hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name) for name in FILES]
    return Path(paths[0]).parent
