import json
import os

import pytest

from tagbag.errors import TagbagError
from tagbag.features.embeddings import Embeddings

WHISPER_TINY = {"d_model": 384, "encoder_layers": 4, "decoder_layers": 4, "vocab_size": 51865}
WHISPER_LARGE = {"d_model": 1280, "encoder_layers": 32, "decoder_layers": 32, "vocab_size": 51865}
MERT_330M = {"hidden_size": 1024, "num_hidden_layers": 24, "vocab_size": 32}


def embeddings(model, **settings):
    return Embeddings.read({"kind": "embeddings", "model": str(model), **settings})


def folder_with(folder, **config):
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def test_a_name_on_the_hub_is_pinned_to_the_commit_in_the_cache(hub, tmp_path):
    hub.publish("a" * 40, folder_with(tmp_path, model_type="whisper", **WHISPER_TINY))
    features = embeddings(hub.name, device="cuda")
    saved = features.portable()
    assert features.fingerprint() == saved.revision == "a" * 40
    assert (saved.layers, saved.device) == ((2,), "auto")
    hub.publish("b" * 40, tmp_path)
    assert (features.fingerprint(), saved.fingerprint()) == ("b" * 40, "a" * 40)


def test_a_model_that_cannot_be_had_is_named(hub):
    for name in hub.name, "no/such/folder":
        with pytest.raises(TagbagError, match=f"Cannot load the model {name}"):
            embeddings(name).fingerprint()


@pytest.mark.parametrize("text", ["", "[1]", '{"model_type": "whi'])
def test_a_damaged_config_is_named(tmp_path, text):
    (tmp_path / "config.json").write_text(text)
    with pytest.raises(TagbagError, match="Cannot load the model"):
        embeddings(tmp_path).resources()


def test_the_fingerprint_of_a_folder_follows_the_models_files_only(tmp_path):
    features, weights = embeddings(tmp_path), tmp_path / "model.safetensors"
    weights.write_bytes(b"1")
    first = features.fingerprint()
    (tmp_path / ".cache").mkdir()
    (tmp_path / ".cache" / "lock").touch()
    assert features.fingerprint() == first
    os.utime(weights, (1, 1))
    touched = features.fingerprint()
    weights.write_bytes(b"12")
    os.utime(weights, (1, 1))
    assert len({first, touched, features.fingerprint()}) == 3


@pytest.mark.parametrize(
    ("config", "millions"), [(WHISPER_TINY, 39), (MERT_330M, 330), (WHISPER_LARGE, 1550)]
)
def test_memory_follows_the_published_number_of_parameters(tmp_path, config, millions):
    memory = embeddings(folder_with(tmp_path, **config)).resources()["mem_mb"]
    assert memory == pytest.approx(1200 + 8 * millions, rel=0.1)


@pytest.mark.parametrize(("device", "gpus"), [("cpu", 0), ("cuda", 1), ("cuda:1", 1), ("mps", 1)])
def test_a_device_asks_for_a_gpu(tmp_path, device, gpus):
    assert embeddings(folder_with(tmp_path), device=device).resources()["gpu"] == gpus
