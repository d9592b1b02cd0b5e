"""Loading a downloaded file, which is its only proof where nobody gives its hash."""

import json
from collections.abc import Callable
from pathlib import Path


def loads(path: Path, name: str) -> bool:
    """Whether `path` holds the kind of file that `name` says. An unknown kind never does."""
    load = _LOADERS.get(Path(name).suffix)
    try:
        return load is not None and load(path)
    except (MemoryError, ImportError):
        raise
    except Exception:  # the libraries' exceptions share no base class
        return False


def _json(path: Path) -> bool:
    return isinstance(json.loads(path.read_bytes()), dict)


def _yaml(path: Path) -> bool:
    import yaml

    # Almost any text is YAML, and one line with a colon is even a mapping. A configuration has sections.
    return any(isinstance(section, dict) for section in yaml.safe_load(path.read_bytes()).values())


def _wav(path: Path) -> bool:
    import soundfile

    return bool(len(soundfile.read(path, dtype="int16")[0]))


def _tflite(path: Path) -> bool:
    from ai_edge_litert.interpreter import Interpreter

    return bool(Interpreter(model_path=str(path)).get_output_details())


def _onnx(path: Path) -> bool:
    """Weights that are kept beside the graph must reach as far as it says."""
    import onnx
    from onnx.external_data_helper import ExternalDataInfo, uses_external_data

    graph = onnx.load(path, format="protobuf", load_external_data=False).graph
    places = map(ExternalDataInfo, filter(uses_external_data, graph.initializer))
    return bool(graph.output) and all(
        (place.offset or 0) + (place.length or 0) <= (path.parent / place.location).stat().st_size
        for place in places
    )


_LOADERS: dict[str, Callable[[Path], bool]] = {
    ".json": _json,
    ".yaml": _yaml,
    ".wav": _wav,
    ".tflite": _tflite,
    ".onnx": _onnx,
}
