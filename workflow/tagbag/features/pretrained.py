"""What a pretrained model's files say about it, without importing torch or fetching weights."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tagbag.audio.folder import find_files
from tagbag.errors import TagbagError
from tagbag.settings.base import digest
from tagbag.stamps import stamp

# A family's default layer, as a share of its depth. The late layers of a model that learned from
# speech, or to fill in gaps, serve that task; those of one that learned to name sounds serve tags.
DEFAULT_DEPTH = {
    "whisper": 1 / 2,
    "mert_model": 1 / 2,
    "audio-spectrogram-transformer": 1,
    "clap": 1,
}
SPEECH_DEPTH = 1 / 4  # wav2vec2, HuBERT and their kin
CLAP_PARAMETERS = 200_000_000  # the largest published one, with its text model


@dataclass(frozen=True)
class Pretrained:
    """A model in a local folder, or a ``revision`` of one on the Hugging Face hub."""

    name: str
    revision: str | None = None

    @property
    def folder(self) -> Path | None:
        folder = Path(self.name).expanduser()
        return folder.resolve() if folder.is_dir() else None

    @property
    def commit(self) -> str | None:
        """The hub's name for exactly these files; None for a folder."""
        if self.folder:
            return None
        if re.fullmatch("[0-9a-f]{40}", self.revision or ""):
            return self.revision
        return _hub_config(self.name, self.revision).parent.name

    @property
    def fingerprint(self) -> str:
        """The commit, or a hash of the names, sizes and times of a folder's files."""
        if not (folder := self.folder):
            return str(self.commit)
        # Git, the hub's client and Python keep records here that are not the model.
        files = [file for file in find_files(folder) if "__pycache__" not in file]
        return digest([(file, (stamp(folder / file) or ())[:2]) for file in files], length=16)

    @property
    def default_layer(self) -> int:
        config = self._config()
        share = DEFAULT_DEPTH.get(config["model_type"], SPEECH_DEPTH)
        depth = config.get("encoder_layers") or config.get("num_hidden_layers", 12)
        if config["model_type"] == "clap":
            depth = len(config.get("audio_config", {}).get("depths", range(4)))
        return max(round(share * depth), 1)

    @property
    def parameters(self) -> int:
        """A rough count: a block of width w has 12 w^2, and one that also attends across, 16."""
        config = self._config()
        if config["model_type"] == "clap":
            return CLAP_PARAMETERS
        width = config.get("d_model") or config.get("hidden_size", 768)
        blocks = 12 * (config.get("encoder_layers") or config.get("num_hidden_layers", 12))
        blocks += 16 * config.get("decoder_layers", 0)
        return int(width * (blocks * width + config.get("vocab_size", 0)))

    def _config(self) -> dict[str, Any]:
        folder = self.folder
        path = folder / "config.json" if folder else _hub_config(self.name, self.revision)
        try:
            return {"model_type": ""} | json.loads(path.read_bytes())
        except (OSError, ValueError, TypeError) as error:
            raise cannot_load(self.name, error) from error


@cache
def _hub_config(name: str, revision: str | None) -> Path:
    """Return config.json in the hub's cache, in a folder that is named after its commit.

    The hub is asked only if the cache lacks it, so a run needs no network and its keys hold still.
    """
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(name, "config.json", revision=revision))
    except (OSError, ValueError) as error:
        raise cannot_load(name, error) from error


def cannot_load(name: str, error: Exception) -> TagbagError:
    cause = str(error).strip().partition("\n")[0]
    return TagbagError(
        f"Cannot load the model {name}: {cause}\nGive a Hugging Face name, or a folder with "
        "config.json, preprocessor_config.json and model.safetensors or pytorch_model.bin."
    )
