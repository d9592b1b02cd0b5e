"""OmniVoice's files. Most parts are published twice: in the bundle, and at a pinned revision of its source."""

from dataclasses import dataclass
from pathlib import Path

from ...models.files import ModelFile, Repository

ENGINE = "omnivoice"

_LICENCE = (
    "OmniVoice's weights are for non-commercial use only (CC-BY-NC), and its audio codec is under the "
    "Boson Higgs Audio 2 Community License."
)
BUNDLE = Repository("prskid1000/OmniVoice-Onnx-bidirectional", None, _LICENCE)
# Its own backbone is causal, and is never used.
PINNED = Repository("onnx-community/OmniVoice-Onnx", "65b5f5324837023204c6a6fa8c0c3ece2f1ab2bf", _LICENCE)

# The files of one part. The last is the one that is opened.
Copy = tuple[ModelFile, ...]


@dataclass(frozen=True)
class Part:
    """The first copy is the one to download; the others serve a folder that was filled by hand."""

    copies: tuple[Copy, ...]

    def files(self, models_dir: Path) -> Copy:
        whole = (copy for copy in self.copies if all(file.is_present(models_dir) for file in copy))
        return next(whole, self.copies[0])

    def path(self, models_dir: Path) -> Path:
        return self.files(models_dir)[-1].path(models_dir)


def _bundled(name: str, size: int) -> Copy:
    return (ModelFile(BUNDLE, name, size, sidecars=True),)


def _pinned(name: str, size: int, sha256: str | None = None) -> Copy:
    return (ModelFile(PINNED, name, size, sha256),)


def _encoder(kind: str, size: int) -> Part:
    name = f"{kind}_encoder.onnx"
    return Part((_pinned(f"audio_tokenizer/{name}", size), _bundled(f"components/{name}", size // 2)))


BACKBONES = {
    "int4": Part((_bundled("int4/llm_decoder.onnx", 283_650_368),)),
    "fp32": Part((_bundled("fp32/llm_decoder.onnx", 1_763_000_000),)),
}
TOKENIZER = Part(
    (
        _pinned(
            "tokenizer.json", 11_423_986, "408f669b7e2b045fdf54201d815bd364e6667dbd845115da81239c40bc6dcfd1"
        ),
        (ModelFile(BUNDLE, "tokenizer.json", 11_423_986),),
    )
)
EMBEDDINGS = Part(
    (
        _pinned(
            "int4/audio_embeddings_encoder.onnx.data",
            87_160_832,
            "f6ed8d313fa5f6d2d33f3ad0af077dd1ba6d607f2a573cb389f28eec53f84393",
        )
        + _pinned(
            "int4/audio_embeddings_encoder.onnx",
            2_363,
            "f21daf4ee076c841d210b8941063a057c6e36d2bc04f4405daefa15b82c05563",
        ),
        _bundled("components/audio_embeddings_encoder.onnx", 87_163_195),
    )
)
# The bundle's heads have 4 bits, which changes many of the codes chosen; the pinned ones have 16.
HEADS = Part(
    (
        _pinned(
            "audio_heads_decoder.onnx",
            16_795_584,
            "38e69afe9c9aa531fa59f23337d7fecbe84b7b04dc9c3ce0b871249a1c659ad4",
        ),
        _bundled("components/audio_heads_decoder.onnx", 4_462_676),
    )
)
VOCODER = Part(
    (
        _pinned(
            "audio_tokenizer/higgs_decoder.onnx",
            86_500_102,
            "b28b3317a6cbf0d0f4a71b476ecb5c767612a31702da6561154783c94b6fa806",
        ),
        _bundled("components/higgs_decoder.onnx", 86_500_102),
    )
)
ACOUSTIC_ENCODER = _encoder("acoustic", 205_546_480)
SEMANTIC_ENCODER = _encoder("semantic", 436_736_856)
QUANTIZER = _encoder("quantizer", 12_131_293)
ENCODERS = (ACOUSTIC_ENCODER, SEMANTIC_ENCODER, QUANTIZER)
