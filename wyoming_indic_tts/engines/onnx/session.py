"""Opening ONNX Runtime sessions in the same way for every engine."""

from pathlib import Path

import onnxruntime as ort

from ...models.files import damaged


def session_options(threads: int) -> ort.SessionOptions:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Long enough to bridge the small operators between two products. A thread that spins for longer uses up
    # its turn on a core that it shares, and is then put aside in the middle of its work while the rest wait.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "50")
    # Threads that spin after a run would take the cores from the next graph, and from Home Assistant.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # On arm64 this library rounds a token's activations with one scale, so one large channel drowns the rest.
    options.add_session_config_entry("mlas.disable_kleidiai", "1")
    return options


def open_session(path: Path, options: ort.SessionOptions) -> ort.InferenceSession:
    try:
        return ort.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except MemoryError:
        raise
    except Exception as error:  # the runtime's exceptions share no base class
        raise damaged(path, error) from error
