"""Byte-level BPE tokenizers in the form of Qwen's tokenizer.json: the real vocabulary, or a tiny one."""

import base64
import json
import subprocess

from tests.support.paths import ROOT, tool

FIRST_CONTROL_ID = 151_643
_FIRST_UNSPECIAL_ID, _FIRST_ADDED_ID = 151_657, 151_669
# Qwen3's control tokens, which end at 151668.
CONTROL_TOKENS = [
    *(f"<|{name}|>" for name in ("endoftext", "im_start", "im_end")),
    *(f"<|{name}_{edge}|>" for name in ("object_ref", "box", "quad", "vision") for edge in ("start", "end")),
    *(f"<|{name}_pad|>" for name in ("vision", "image", "video")),
    *("<tool_call>", "</tool_call>"),
    *(f"<|fim_{name}|>" for name in ("prefix", "middle", "suffix", "pad")),
    *("<|repo_name|>", "<|file_sep|>", "<tool_response>", "</tool_response>", "<think>", "</think>"),
]
_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_HIDDEN = [byte for byte in range(256) if byte not in _VISIBLE]
_STAND_INS = {byte: 256 + place for place, byte in enumerate(_HIDDEN)}


def qwen_tokenizer(added=()):
    """The JSON value of Qwen3's tokenizer, with the tokens `added` from id 151669."""
    subprocess.run([ROOT / "script/tools", "vocabulary"], check=True)
    lines = (tool("vocabulary") / "qwen.tiktoken").read_bytes().splitlines()
    return _tokenizer([base64.b64decode(line.split()[0]) for line in lines], added)


def tiny_tokenizer():
    """An id for each byte, and for each character of Arabic and of the scripts from Devanagari to Malayalam.

    The ids of a prompt's frame mean other things here, and control tokens keep their real ids.
    """
    characters = [chr(point).encode() for point in (*range(0x600, 0x700), *range(0x900, 0xD80))]
    pieces = [bytes([byte]) for byte in _VISIBLE + _HIDDEN] + [c[:2] for c in characters] + characters
    tokenizer = _tokenizer(list(dict.fromkeys(pieces)), ())
    # The library would otherwise number the added tokens from the end of this small vocabulary.
    tokenizer["model"]["vocab"] |= {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    return tokenizer


def file_text(tokenizer):
    """As the library saves it: with Indic-Mio's added tokens, the published file byte for byte."""
    return json.dumps(tokenizer, indent=2, ensure_ascii=False)


def characters_by_id(tokenizer):
    """How many characters begin in each piece of text."""
    continuations = set(_spelt(bytes(range(0x80, 0xC0))))
    pieces = tokenizer["model"]["vocab"].items()
    return {n: sum(c not in continuations for c in piece) for piece, n in pieces if n < FIRST_CONTROL_ID}


def _spelt(piece):
    return piece.decode("latin-1").translate(_STAND_INS)


def _last_merge(piece, ranks):
    """The two parts that the merges of lower rank leave of `piece`."""
    parts = [piece[i : i + 1] for i in range(len(piece))]
    while len(parts) > 2:
        _, i = min((ranks.get(parts[i] + parts[i + 1], len(ranks)), i) for i in range(len(parts) - 1))
        parts[i : i + 2] = [parts[i] + parts[i + 1]]
    return [_spelt(part) for part in parts]


def _tokenizer(pieces, added):
    ranks = {piece: rank for rank, piece in enumerate(pieces)}
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    words = {"type": "Split", "pattern": {"Regex": _WORDS}, "behavior": "Isolated", "invert": False}
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip"), False)
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [
            {"id": number, "content": token, **flags}
            | {"normalized": number >= _FIRST_ADDED_ID, "special": number < _FIRST_UNSPECIAL_ID}
            for number, token in enumerate([*CONTROL_TOKENS, *added], FIRST_CONTROL_ID)
        ],
        "normalizer": {"type": "NFC"},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [words, byte_level]},
        "post_processor": byte_level,
        "decoder": byte_level,
        "model": {
            "type": "BPE",
            **dict.fromkeys(("dropout", "unk_token")),
            **dict.fromkeys(("continuing_subword_prefix", "end_of_word_suffix"), ""),
            **dict.fromkeys(("fuse_unk", "byte_fallback", "ignore_merges"), False),
            "vocab": {_spelt(piece): rank for piece, rank in ranks.items()},
            "merges": [_last_merge(piece, ranks) for piece in pieces if len(piece) > 1],
        },
    }
