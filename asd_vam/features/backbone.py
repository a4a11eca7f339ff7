"""DINOv2, a network that was trained on pictures without labels. It describes each patch of a frame by a token.

This is the only module that imports torch and transformers, which come with the extra `learned`.
"""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from asd_vam.core.errors import InputError
from asd_vam.core.files import file_sha256
from asd_vam.core.geometry import Rect
from asd_vam.core.records import Floats
from asd_vam.features.extraction import Extraction
from asd_vam.stimuli.media import fitted
from asd_vam.stimuli.picture import Pixels

HUB_MODEL = "facebook/dinov2-small"
PATCH_PX, LONGER_SIDE_PATCHES = 14, 32
# The middle layers know where things are, and the last one knows what they are.
DEPTH_SHARES = (0.5, 0.75, 1)
# The network was trained on colours that were standardised by these.
_MEAN, _SD = np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)], np.float32)
# Pictures are worked on by several threads, and torch already uses every core.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Backbone:
    identity: str
    """Changes with its weights."""
    tokens: Callable[[Pixels], Floats]
    """From (frame, y, x, 3) to (frame, row, column, value)."""

    def extraction(self, area: Rect) -> Extraction:
        """Of each segment's middle frame."""

        def compute(segments: Sequence[Sequence[Pixels]]) -> Floats:
            return self.tokens(np.array([frames[len(frames) // 2] for frames in segments]))

        columns, rows = fitted(area.width, area.height, LONGER_SIDE_PATCHES)
        return Extraction((columns * PATCH_PX, rows * PATCH_PX), compute, ("tokens", self.identity, DEPTH_SHARES))


def open_backbone(folder: str | None) -> Backbone:
    """From the user's folder, or else from Hugging Face. It is loaded only when a frame needs it."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            'The learned features need PyTorch and transformers. Install the extra: pip install ".[learned]". '
            "Or leave out --features learned: no other command needs them."
        )
    source = identity = HUB_MODEL
    if folder is not None:
        files = [Path(folder).expanduser() / name for name in ("config.json", "model.safetensors")]
        if missing := [file.name for file in files if not file.is_file()]:
            raise InputError(
                f"{folder}: it has no {' and no '.join(missing)}. `backbone` names a folder with these two files of "
                f"a DINOv2 model, such as {HUB_MODEL}. Leave it out to download that model."
            )
        source, identity = str(files[0].parent.resolve()), " ".join(map(file_sha256, files))

    def tokens(frames: Pixels) -> Floats:
        with _ONE_AT_A_TIME:
            return _tokens(_network(source, identity), frames)

    return Backbone(identity, tokens)


@cache
def _network(source: str, identity: str) -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from safetensors import SafetensorError
    from transformers import Dinov2Model, PretrainedConfig

    try:
        config, _ = PretrainedConfig.get_config_dict(source)
        if (config.get("model_type"), config.get("patch_size")) != ("dinov2", PATCH_PX):
            raise ValueError(f"it is no DINOv2 model with patches of {PATCH_PX} px")
        network, loaded = Dinov2Model.from_pretrained(source, use_safetensors=True, output_loading_info=True)
        if loaded["missing_keys"]:
            raise ValueError("its weights do not fit its config.json")
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(
            f"{source}: the network could not be loaded ({str(error).splitlines()[0]}). Copy config.json and "
            f"model.safetensors of {HUB_MODEL} from Hugging Face into a folder, and add --set backbone=FOLDER."
        ) from error
    return network.eval()


def _tokens(network: Any, frames: Pixels) -> Floats:
    import torch

    count, height, width, _ = frames.shape
    pixels = torch.from_numpy((frames / np.float32(255) - _MEAN) / _SD).permute(0, 3, 1, 2)
    with torch.inference_mode():
        layers = network(pixels, output_hidden_states=True).hidden_states
        chosen = [network.layernorm(layers[round(share * (len(layers) - 1))]) for share in DEPTH_SHARES]
        # The first token describes the whole frame.
        patches = torch.cat(chosen, dim=2)[:, 1:]
    return np.asarray(patches.reshape(count, height // PATCH_PX, width // PATCH_PX, -1).numpy())
