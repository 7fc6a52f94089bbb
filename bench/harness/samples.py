"""Realistic inputs for real models: prose, a decoder's past, pictures and speech. ONNX Runtime computes some."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

from harness.cases import Arrays

HEAD_WIDTH = 64  # of every decoder here; some files leave it open
PROSE = (
    "The harbour was quiet when the first ferry came in, and the baker on the corner had already sold half her bread. "
    "Nobody could remember a colder spring. The fishermen mended their nets indoors, argued about the price of fuel, "
    "and waited for the wind to turn. In the school above the town, a teacher explained how tides follow the moon, "
    "while her pupils watched the gulls. By noon the fog had lifted. A van arrived from the city with parcels, "
    "newspapers and a new pump for the lighthouse, which had leaked since January. The engineer who came with it said "
    "that the job would take two days; it took nine. He lodged at the inn, learned to play dominoes badly, and wrote "
    "long letters to his sister about the food, the weather and the strange kindness of the people. When he left, the "
    "whole street came out to wave. Years later he bought the cottage by the slipway, painted its door green, and kept"
    " a diary of every ship that passed. Historians now use those notebooks to study how trade along the coast "
    "declined, recovered, and finally moved to the railway. The last entry records a calm sea, three herons, and a "
    "visit from the baker's granddaughter, who wanted to know whether the stories about the great storm were true. He "
    "told her that they were, except for the part about the piano, and that she should ask again when she was older."
)
PHONEMES = "ðə hˈɑːɹbɚ wʌz kwˈaɪət wɛn ðə fˈɜːst fˈɛɹi kˈeɪm ˈɪn."  # noqa: RUF001
VOICE = ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")


def run(model: Path | bytes, inputs: Arrays, optimise: bool = True) -> Arrays:
    """ONNX Runtime's results."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Without VNNI, the default kernels for 8-bit products saturate at 16 bits.
    options.add_session_config_entry("session.x64quantprecision", "1")
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, inputs), strict=True))


def tokens(repository: str, count: int) -> NDArray[np.int64]:
    """The first tokens of PROSE, repeated as needed."""
    tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return np.resize(np.array(tokenizer.encode(PROSE).ids, np.int64), count)


def texts(repository: str, rows: int, length: int, types: bool = False) -> Arrays:
    """A batch of prose. The first row is full, and the others are padded by up to a half."""
    lengths = np.append(length, np.random.default_rng(0).integers(length // 2, length + 1, rows - 1))
    mask = (np.arange(length) < lengths[:, None]).astype(np.int64)
    batch = {"input_ids": tokens(repository, rows * length).reshape(rows, length) * mask, "attention_mask": mask}
    return batch | {"token_type_ids": np.zeros_like(mask)} if types else batch


def prompt(model: Path, ids: NDArray[np.int64]) -> Arrays:
    """A decoder's inputs for these tokens, with no past."""
    inputs: Arrays = {}
    known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "position_ids": np.arange(len(ids))}
    for port in onnx.load(model, load_external_data=False).graph.input:
        if port.name in known:
            inputs[port.name] = known[port.name][None]
        else:
            _, heads, _, width = (dim.dim_value for dim in port.type.tensor_type.shape.dim)
            inputs[port.name] = np.zeros((1, heads, 0, width or HEAD_WIDTH), np.float32)
    return inputs


def decode_step(model: Path, ids: NDArray[np.int64]) -> Arrays:
    """A decoder's inputs for the last of these tokens, with the others as its past."""
    past = run(model, prompt(model, ids[:-1]))
    inputs = prompt(model, ids)
    for name, array in inputs.items():
        if name.startswith("past_key_values"):
            inputs[name] = past[name.replace("past_key_values", "present")]
        elif name != "attention_mask":
            inputs[name] = array[:, -1:]
    return inputs


def pictures(count: int, side: int, seed: int = 0) -> NDArray[np.float32]:
    """Normalised noise with the 1/f spectrum of photographs."""
    noise = np.random.default_rng(seed).normal(size=(count, 3, side, side))
    noise += 2 * noise.mean(axis=1, keepdims=True)
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(side), np.fft.fftfreq(side)))
    images = np.fft.ifft2(np.fft.fft2(noise) / np.maximum(frequency, 1 / side)).real
    return np.ascontiguousarray((images - images.mean()) / images.std(), np.float32)


def utterance() -> Arrays:
    """Piper's inputs for one sentence, with both noises off so that the sound is always the same."""
    table = json.loads(Path(hf_hub_download(VOICE[0], VOICE[1] + ".json")).read_text())["phoneme_id_map"]
    ids = [i for symbol in "^" + "".join("_" + phoneme for phoneme in PHONEMES) + "_$" for i in table[symbol]]
    scales = np.array([0, 1, 0], np.float32)
    return {"input": np.array([ids], np.int64), "input_lengths": np.array([len(ids)], np.int64), "scales": scales}


def speech(seconds: float) -> NDArray[np.float32]:
    """That sentence at 16 kHz, repeated as needed."""
    sound = run(Path(hf_hub_download(*VOICE)), utterance())["output"].ravel()
    resampled = np.interp(np.arange(0, len(sound), 22050 / 16000), np.arange(len(sound)), sound)
    return np.resize(resampled, int(seconds * 16000)).astype(np.float32)
