"""Running a Piper voice: `piper-tts` makes the phonemes, and we run the graph with seeded noise."""

import json
from collections.abc import Generator
from functools import lru_cache

import numpy as np
import onnx
import onnxruntime as ort
from onnx.helper import make_node, make_tensor_value_info
from piper import PiperVoice
from piper.config import PiperConfig

from ...audio.pcm import SAMPLE_RATE, Samples, resample
from ...models.files import damaged
from ...models.requirements import verified
from ...settings import Settings
from ..base import Phrase
from ..onnx.session import session_options
from ..speaking import Cancellation
from .phonemes import Inventory
from .sources import PiperModel, model_for

LOADED_VOICES = 3
# About 15 s of speech before the noise repeats; a prime, so that it never lines up with the channels.
NOISE_LENGTH = 262_139
NOISE_INPUT = "seeded_noise"
SENTENCE_PAUSE = np.zeros(SAMPLE_RATE // 5, np.float32)
# The phonemizer drops Indic and Urdu marks, and with them the falling tone that ends a sentence.
# It would read what stands in double brackets as raw phonemes.
FOR_PHONEMIZER = str.maketrans("।॥۔؟،؛[]", "...?,;  ")


def feed_noise_from_outside(graph: onnx.GraphProto) -> None:
    """Make every random draw read from an input, since the runtime's own generators cannot be reseeded."""
    graph.input.append(make_tensor_value_info(NOISE_INPUT, onnx.TensorProto.FLOAT, [NOISE_LENGTH]))
    nodes = []
    for node in graph.node:
        if node.op_type != "RandomNormalLike":
            nodes.append(node)
            continue
        like, drawn = node.input[0], node.output[0]
        zero, one, length, size, count, places, flat, shape = (f"{drawn}/{n}" for n in range(8))
        nodes += [
            make_node("Constant", [], [zero], value_int=0),
            make_node("Constant", [], [one], value_int=1),
            make_node("Constant", [], [length], value_int=NOISE_LENGTH),
            make_node("Size", [like], [size]),
            make_node("Range", [zero, size, one], [count]),
            make_node("Mod", [count, length], [places]),
            make_node("Gather", [NOISE_INPUT, places], [flat]),
            make_node("Shape", [like], [shape]),
            make_node("Reshape", [flat, shape], [drawn]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)


class PiperEngine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._voice = lru_cache(LOADED_VOICES)(self._load)

    def speak(self, phrase: Phrase, cancelled: Cancellation) -> Generator[Samples, None, None]:
        voice, inventory = self._voice(model_for(phrase.speaker, phrase.language))
        config = voice.config
        random = np.random.default_rng(phrase.seed % 2**64)
        scales = [config.noise_scale, config.length_scale / phrase.speaker.rate, config.noise_w_scale]
        sentences = filter(None, voice.phonemize(phrase.text.translate(FOR_PHONEMIZER)))
        for index, phonemes in enumerate(sentences):
            if cancelled.is_set():
                return
            ids = voice.phonemes_to_ids(inventory.nearest(phonemes))
            inputs = {
                "input": np.array([ids], np.int64),
                "input_lengths": np.array([len(ids)], np.int64),
                "scales": np.array(scales, np.float32),
                NOISE_INPUT: random.standard_normal(NOISE_LENGTH, np.float32),
            }
            if config.num_speakers > 1:
                inputs["sid"] = np.array([config.default_speaker_id], np.int64)
            samples = resample(voice.session.run(None, inputs)[0].ravel(), config.sample_rate)
            yield np.concatenate([SENTENCE_PAUSE, samples]) if index else samples

    def _load(self, model: PiperModel) -> tuple[PiperVoice, Inventory]:
        with verified([model.download(self._settings)]):
            return self._open(model)

    def _open(self, model: PiperModel) -> tuple[PiperVoice, Inventory]:
        config_path, graph_path = (file.path(self._settings.models_dir) for file in model.files)
        try:
            fields = json.loads(config_path.read_bytes())
            config, inventory = PiperConfig.from_dict(fields), Inventory(fields.get("phoneme_counts", {}))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise damaged(config_path, error) from error
        try:
            network = onnx.load(graph_path)
            feed_noise_from_outside(network.graph)
            options = session_options(self._settings.threads)
            # Every sentence has other shapes, so an arena would only grow to the longest and stay there.
            options.enable_cpu_mem_arena = False
            session = ort.InferenceSession(network.SerializeToString(), options, ["CPUExecutionProvider"])
        except MemoryError:
            raise
        except Exception as error:  # protobuf's and the runtime's exceptions share no base class
            raise damaged(graph_path, error) from error
        return PiperVoice(session=session, config=config), inventory
