"""Ask the `omnivoice` package. Run by the reference environment's Python, in a folder of questions."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
import torch
from omnivoice.models import omnivoice as upstream
from omnivoice.utils.duration import RuleDurationEstimator
from omnivoice.utils.lang_map import LANG_IDS
from omnivoice.utils.voice_design import _INSTRUCT_VALID_EN
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from transformers import HiggsAudioV2TokenizerConfig, HiggsAudioV2TokenizerModel, PreTrainedTokenizerFast

folder = Path(sys.argv[1])
asked = json.loads((folder / "questions.json").read_text())
answers, arrays = {}, {}
torch.set_num_threads(1)
torch.set_grad_enabled(False)
torch.manual_seed(0)


class Codec:
    """Stands in for the Higgs codec, to share the twin's vocoder and to see what is given to the encoder."""

    config, device = SimpleNamespace(frame_rate=25, hop_length=960), "cpu"
    vocoder = onnxruntime.InferenceSession(asked["vocoder"])

    def decode(self, codes):
        self.codes = codes[0].numpy()
        (sound,) = self.vocoder.run(None, {"codes": self.codes[:, None]})
        return SimpleNamespace(audio_values=torch.from_numpy(sound))

    def encode(self, clip):
        self.clip = clip.numpy().ravel()
        return SimpleNamespace(audio_codes=torch.zeros(1, 8, 1))


model = upstream.OmniVoice(upstream.OmniVoiceConfig(llm_config=asked["config"])).eval()
weights = {name: torch.from_numpy(values) for name, values in np.load(folder / "weights.npz").items()}
model.load_state_dict(weights | {"codebook_layer_offsets": model.codebook_layer_offsets})
model.text_tokenizer = PreTrainedTokenizerFast(tokenizer_file=asked["tokenizer"])
model.audio_tokenizer, model.duration_estimator, model.sampling_rate = (
    Codec(),
    RuleDurationEstimator(),
    24_000,
)


def generate(name, case):
    random, prompts = np.random.default_rng(case["seed"]), []
    torch.rand_like = lambda like: torch.from_numpy(random.random(tuple(like.shape), np.float32))
    hook = model.register_forward_pre_hook(
        lambda _, __, inputs: prompts.append(inputs["input_ids"][0].numpy().copy()), with_kwargs=True
    )
    voice = case["transcript"] and upstream.VoiceClonePrompt(
        torch.tensor(case["codes"]), case["transcript"], 0.05
    )
    options = {"instruct": case["description"], "speed": case["rate"], "num_step": case["steps"]}
    (arrays[f"{name}/audio"],) = model.generate(
        case["text"], case["language"], voice_clone_prompt=voice, **options
    )
    arrays[f"{name}/ids"], arrays[f"{name}/codes"] = prompts[0], model.audio_tokenizer.codes
    hook.remove()


class Exported(torch.nn.Module):
    def __init__(self, module, function):
        super().__init__()
        self.module, self.function = module, function

    def forward(self, *inputs):
        return self.function(*inputs)


def export_backbone(attention):
    """As the bundle's was made: torch.onnx.export at opset 20, and then the runtime's own quantiser."""

    def hidden_states(embeds, mask):
        return model.llm(inputs_embeds=embeds, attention_mask=mask, use_cache=False).last_hidden_state

    model.llm.set_attn_implementation(attention)
    width = asked["config"]["hidden_size"]
    torch.onnx.export(
        Exported(model.llm, hidden_states).eval(),
        (torch.randn(1, 9, width), torch.ones(1, 1, 9, 9, dtype=torch.bool)),
        folder / f"{attention}-fp32.onnx",
        input_names=["inputs_embeds", "attention_mask"],
        output_names=["hidden_states"],
        dynamic_axes={"inputs_embeds": {1: "sequence"}, "attention_mask": {2: "sequence", 3: "sequence"}},
        opset_version=20,
        dynamo=False,
    )
    quantiser = MatMulNBitsQuantizer(
        onnx.load(folder / f"{attention}-fp32.onnx"), block_size=32, is_symmetric=False
    )
    quantiser.process()
    quantiser.model.save_model_to_file(str(folder / f"{attention}-int4.onnx"), use_external_data_format=True)


def export_vocoder():
    """The real Higgs decoder, narrowed, in float16 from its weights to its output."""
    strides = [8, 5, 4, 2, 3]
    acoustic = {"downsampling_ratios": strides, "upsampling_ratios": strides, "decoder_hidden_size": 64}
    semantic = {"hidden_size": 48, "num_hidden_layers": 1, "intermediate_size": 8, "conv_dim": [8] * 7}
    config = HiggsAudioV2TokenizerConfig(
        acoustic_model_config={"model_type": "dac", "encoder_hidden_size": 2, **acoustic},
        semantic_model_config={"model_type": "hubert", **semantic},
        target_bandwidths=[2],
    )
    codec = HiggsAudioV2TokenizerModel(config).eval()
    for quantizer in codec.quantizer.quantizers:
        quantizer.codebook.embed.normal_()
    for layer in codec.modules():
        if isinstance(layer, torch.nn.Conv1d | torch.nn.ConvTranspose1d | torch.nn.Linear):
            layer.weight.normal_(std=0.7 * layer.weight[0].numel() ** -0.5)
    decoder = Exported(codec, lambda codes: codec.decode(codes.transpose(0, 1)).audio_values).eval()
    codes = torch.randint(1024, (8, 1, 230))
    names = {
        "input_names": ["codes"],
        "output_names": ["waveform_24k"],
        "dynamic_axes": {"codes": {2: "frames"}},
    }
    torch.onnx.export(
        decoder.half(), (codes[..., :2],), folder / "exported-vocoder.onnx", **names, dynamo=False
    )
    arrays["vocoder/codes"], arrays["vocoder/audio"] = (
        codes[:, 0].numpy(),
        decoder.float()(codes).numpy().ravel(),
    )


for name, case in asked["cases"].items():
    generate(name, case)
for name, clip in np.load(folder / "clips.npz").items():
    answers[f"{name}/rms"] = model.create_voice_clone_prompt((clip, 24_000), "Words.").ref_rms
    arrays[f"{name}/prepared"] = model.audio_tokenizer.clip
    arrays[f"{name}/finished"] = model._post_process_audio(
        clip[None], None, upstream.OmniVoiceGenerationConfig()
    )[0]
answers["times"] = {steps: upstream._get_time_steps(0, 1, steps, 0.1).tolist() for steps in asked["steps"]}
answers["weights"] = [model.duration_estimator.calculate_total_weight(text) for text in asked["characters"]]
answers["languages"], answers["design words"] = sorted(LANG_IDS), sorted(_INSTRUCT_VALID_EN)
export_backbone("sdpa")
export_backbone("eager")
export_vocoder()
(folder / "answers.json").write_text(json.dumps(answers))
np.savez(folder / "answers.npz", **arrays)
