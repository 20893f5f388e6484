"""Hidden states of a pretrained audio model, as instances.

Layers are numbered as in transformers' ``hidden_states``: 0 enters the first block, and n leaves
the n-th. Models that work on spectrogram patches (AST, CLAP) are averaged over frequency.
"""

import math
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np

from tagbag.audio.recording import Recording
from tagbag.errors import TagbagError
from tagbag.features.pretrained import Pretrained, cannot_load

try:
    import torch
    import transformers
    from safetensors import SafetensorError
except ImportError as error:
    raise TagbagError(
        f"Embeddings need torch and transformers ({error}). "
        "Install the extra: pip install 'tagbag[embeddings]'."
    ) from error

if torch.__version__ < (2, 10):
    raise TagbagError(
        f"Embeddings need torch 2.10 or later, not {torch.__version__}: before it, a crafted file "
        "of weights could run code. Upgrade it: pip install 'tagbag[embeddings]'."
    )

WAVEFORM_SECONDS = 10  # these models take any length, but attention grows with its square
SHORTEST_TAIL = 0.05  # of a window; a padded window costs as much as a full one


@dataclass(frozen=True)
class Encoder:
    """What differs between the families of models. Lengths are in samples."""

    network: Any
    front_end: Any  # transformers' feature extractor
    taps: list[Any]  # the module that gives layer n is taps[n - 1]; layer 0 is first_block's input
    first_block: Any
    window: int
    hop: float | None  # None: the frames share the window evenly, however many they are
    shortest: int = 1
    frames: Callable[[Any], Any] = lambda tokens: tokens
    options: dict[str, Any] = field(default_factory=dict)  # for the feature extractor


class _Enough(Exception):
    """Leaves the forward pass once the last layer wanted is there."""


def rate(source: Pretrained, trusted: bool) -> int:
    return int(_front_end(source, trusted).sampling_rate)


def extract(
    recording: Recording, encoder: Encoder, layers: list[int], instance_seconds: float
) -> Iterator[np.ndarray]:
    """Yield an (instances, summed widths of the layers) block for each window of the clip."""
    last_start = max(recording.length - int(SHORTEST_TAIL * encoder.window), 1)
    for start in range(0, last_start, encoder.window):
        length = min(encoder.window, recording.length - start)
        inputs = encoder.front_end(
            recording.read(start, start + max(length, encoder.shortest)),
            sampling_rate=recording.rate,
            return_tensors="pt",
            **encoder.options,
        )
        frames = _frames(encoder, inputs, layers)
        hop = encoder.hop or encoder.window / len(frames)
        frames = frames[: max(math.ceil(length / hop), 1)]
        span = max(round(instance_seconds * recording.rate / hop), 1)
        yield _averaged(frames, span)


def _frames(encoder: Encoder, inputs: Any, layers: list[int]) -> np.ndarray:
    """Run the network as far as the last of ``layers``, and return them side by side."""
    states = {}

    def keep(layer: int, _module: Any, *passing: Any) -> None:
        tokens = passing[-1] if torch.is_tensor(passing[-1]) else passing[-1][0]
        states[layer] = encoder.frames(tokens[0]).cpu().numpy().copy()
        if layer == max(layers):
            raise _Enough

    with ExitStack() as hooks, torch.inference_mode(), suppress(_Enough):
        for layer in set(layers):
            register = (
                encoder.taps[layer - 1].register_forward_hook
                if layer
                else encoder.first_block.register_forward_pre_hook
            )
            hooks.enter_context(register(partial(keep, layer)))
        encoder.network(**inputs.to(next(encoder.network.parameters()).device))
    # CLAP halves its frame rate from stage to stage.
    count = min(len(state) for state in states.values())
    return np.hstack([_averaged(states[layer], len(states[layer]) // count) for layer in layers])


def _averaged(frames: np.ndarray, span: int) -> np.ndarray:
    if span == 1:
        return frames
    return np.stack([frames[at : at + span].mean(axis=0) for at in range(0, len(frames), span)])


@cache
def _front_end(source: Pretrained, trusted: bool) -> Any:
    return _from_pretrained(transformers.AutoFeatureExtractor, source, trust_remote_code=trusted)


@cache
def load(source: Pretrained, trusted: bool, device: str) -> Encoder:
    """Load a model once in each process. Only if it is ``trusted`` does any code of its own run."""
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        torch.set_num_threads(max(int(threads), 1))
    name, device = source.name, _present(device)
    model, report = _from_pretrained(
        transformers.AutoModel,
        source,
        trust_remote_code=trusted,
        weights_only=True,
        dtype=torch.float32,
        output_loading_info=True,
    )
    # Transformers fills in missing weights at random. This one serves only in training.
    if missing := sorted(key for key in report["missing_keys"] if "masked_spec_embed" not in key):
        raise TagbagError(f"{name} lacks weights such as {missing[0]}. Use a complete model.")
    kind = model.config.model_type
    family = _waveform if hasattr(model.config, "conv_stride") else FAMILIES.get(kind)
    if family is None:
        raise TagbagError(
            f"{name} is a {kind!r} model. Use a Whisper, wav2vec2, HuBERT, MERT, CLAP or AST one."
        )
    encoder = family(model, _front_end(source, trusted))
    encoder.network.eval().to(device)
    return encoder


def _present(device: str) -> str:
    """Return the device that ``auto`` stands for, or the one named if this machine has it."""
    gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present = ["cuda", *gpus] if gpus else ["mps"] if torch.backends.mps.is_available() else []
    present.append("cpu")
    if device not in ("auto", *present):
        raise TagbagError(f"`device` is {device}, but torch finds only {', '.join(present)} here.")
    return present[0] if device == "auto" else device


def _from_pretrained(kind: Any, source: Pretrained, **options: Any) -> Any:
    """Load from the disk, or else the hub, without the library's chatter, and explain failures."""
    # Otherwise transformers asks the hub to convert a pytorch_model.bin, in a public pull request.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "true")
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    place = str(source.folder or source.name)
    read = partial(kind.from_pretrained, place, revision=source.commit or "main", **options)
    try:
        with redirect_stdout(sys.stderr):  # MERT's code prints a warning, which is no result
            with suppress(OSError):
                return read(local_files_only=True)
            return read()
    except pickle.UnpicklingError as error:
        raise TagbagError(
            f"The weights of {source.name} are damaged, or hold more than tensors, which could "
            "run code. Use another copy or another model."
        ) from error
    except (OSError, EOFError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
        if "trust_remote_code" in str(error):
            raise TagbagError(
                f"{source.name} brings its own Python code. To let it run, set "
                "`trust_remote_code: true`."
            ) from error
        raise cannot_load(source.name, error) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _whisper(model: Any, front_end: Any) -> Encoder:
    blocks = model.encoder.layers
    return Encoder(
        model.encoder,
        front_end,
        taps=[*blocks[:-1], model.encoder.layer_norm],
        first_block=blocks[0],
        window=front_end.n_samples,
        hop=None,
    )


def _waveform(model: Any, front_end: Any) -> Encoder:
    """wav2vec2, HuBERT, MERT and their kin."""
    strides, kernels = model.config.conv_stride, model.config.conv_kernel
    reach = 1 + sum((size - 1) * math.prod(strides[:n]) for n, size in enumerate(kernels))
    blocks = model.encoder.layers
    return Encoder(
        model,
        front_end,
        taps=list(blocks),
        first_block=blocks[0],
        window=WAVEFORM_SECONDS * front_end.sampling_rate,
        hop=math.prod(strides),
        shortest=2 * reach,  # their group norm needs more than one frame
        options={"return_attention_mask": False},
    )


def _ast(model: Any, front_end: Any) -> Encoder:
    config = model.config
    size, hop = front_end.sampling_rate // 40, front_end.sampling_rate // 100  # 25 and 10 ms
    bands = (config.num_mel_bins - config.patch_size) // config.frequency_stride + 1
    # Early releases of transformers 5 nest the blocks one level deeper.
    blocks = model.layers if hasattr(model, "layers") else model.encoder.layer
    return Encoder(
        model,
        front_end,
        taps=list(blocks),
        first_block=blocks[0],
        window=(config.max_length - 1) * hop + size,
        hop=config.time_stride * hop,
        shortest=size,
        # Two summary tokens come first, then the patches, a band at a time.
        frames=lambda tokens: tokens[2:].unflatten(0, (bands, -1)).mean(0),
    )


def _clap(model: Any, front_end: Any) -> Encoder:
    network = model.audio_model.audio_encoder

    def frames(tokens: Any) -> Any:
        # The spectrogram is cut along time into strips, which are stacked to make a square.
        side = math.isqrt(len(tokens))
        return tokens.unflatten(0, (network.freq_ratio, -1, side)).mean(1).flatten(0, 1)

    return Encoder(
        network,
        front_end,
        taps=list(network.layers),
        first_block=network.layers[0],
        window=front_end.nb_max_samples,  # anything longer would be cropped at random
        hop=None,
        frames=frames,
        options={"truncation": "fusion" if network.enable_fusion else "rand_trunc"},
    )


FAMILIES = {"whisper": _whisper, "audio-spectrogram-transformer": _ast, "clap": _clap}
