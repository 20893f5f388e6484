"""Each family of models, tiny and with random weights, against transformers' own hidden states."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tagbag.audio.recording import Recording
from tagbag.errors import TagbagError
from tagbag.features.embeddings import Embeddings
from tagbag.features.pretrained import Pretrained

torch = pytest.importorskip("torch")
tf = pytest.importorskip("transformers")

from tagbag.features import hidden_states as loading  # noqa: E402

SMALL = {
    "hidden_size": 16,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 8,
}
WAVEFORM = SMALL | {"conv_dim": [8] * 7, "num_conv_pos_embedding_groups": 2}


def whisper():
    sizes = {"attention_heads": 2, "ffn_dim": 8, "layers": 3}
    config = tf.WhisperConfig(
        d_model=16,
        max_source_positions=100,
        **{f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()},
    )
    return tf.WhisperForConditionalGeneration(config), tf.WhisperFeatureExtractor(chunk_length=2)


def wav2vec2():
    return tf.Wav2Vec2ForCTC(tf.Wav2Vec2Config(**WAVEFORM)), tf.Wav2Vec2FeatureExtractor()


def hubert():
    config = tf.HubertConfig(**WAVEFORM, do_stable_layer_norm=True, feat_extract_norm="layer")
    return tf.HubertModel(config), tf.Wav2Vec2FeatureExtractor(sampling_rate=24000)


def ast():
    shape = {"max_length": 106, "num_mel_bins": 36}
    model = tf.ASTForAudioClassification(tf.ASTConfig(**SMALL, **shape))
    return model, tf.ASTFeatureExtractor(**shape)


def clap(fused=False):
    audio = {
        "patch_embeds_hidden_size": 4,
        "hidden_size": 32,
        "depths": [1] * 4,
        "num_attention_heads": [1] * 4,
        "enable_fusion": fused,
    }
    config = tf.ClapConfig(text_config=SMALL | {"vocab_size": 9}, audio_config=audio)
    truncation = "fusion" if fused else "rand_trunc"
    return tf.ClapModel(config), tf.ClapFeatureExtractor(truncation=truncation)


def fused_clap():
    return clap(fused=True)


FAMILIES = {make.__name__: make for make in (whisper, wav2vec2, hubert, ast, clap, fused_clap)}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    torch.manual_seed(0)
    for name, make in FAMILIES.items():
        for part in make():
            part.save_pretrained(root / name)
    return root


def noise(length):
    return 0.1 * np.random.default_rng(0).standard_normal(length).astype(np.float32)


def frames(folder, signal, layers=(1,), **settings):
    settings = {"model": str(folder), "layers": layers, "instance_seconds": 0} | settings
    features = Embeddings.read({"kind": "embeddings", "device": "cpu"} | settings)
    return np.vstack(list(features.extract(Recording.from_array(signal, features.sample_rate))))


def hidden_states(folder, signal):
    front_end = tf.AutoFeatureExtractor.from_pretrained(folder)
    model = tf.AutoModel.from_pretrained(folder)
    network = model.encoder if folder.name == "whisper" else getattr(model, "audio_model", model)
    inputs = front_end(signal, sampling_rate=front_end.sampling_rate, return_tensors="pt")
    with torch.no_grad():
        states = network(**inputs, output_hidden_states=True).hidden_states
    return [state[0].numpy() for state in states]


@pytest.mark.parametrize("name", ["whisper", "wav2vec2", "hubert"])
def test_sequence_models_give_their_hidden_states_without_padding(models, name):
    signal = noise(16000)
    states = hidden_states(models / name, signal)
    found = frames(models / name, signal, [3, 0, 1, 2])
    assert found.dtype == np.float32 and len(found) == (50 if name == "whisper" else 49)
    np.testing.assert_allclose(found, np.hstack([states[3], *states[:3]])[:50], atol=1e-5)


def test_ast_averages_the_patches_of_each_moment(models):
    signal = noise(8000)
    states = np.hstack(hidden_states(models / "ast", signal))
    expected = (states[2:12] + states[12:22] + states[22:32]) / 3
    np.testing.assert_allclose(
        frames(models / "ast", signal, [0, 1, 2, 3]), expected[:5], atol=1e-5
    )


@pytest.mark.parametrize("name", ["clap", "fused_clap"])
def test_clap_unfolds_its_strips_and_aligns_its_stages(models, name):
    signal = noise(5 * 48000)
    states = hidden_states(models / name, signal)
    early, late = (
        np.vstack([strip.mean(axis=1).T for strip in np.split(states[layer], 4, axis=1)])
        for layer in (1, 4)
    )
    expected = np.hstack([early.reshape(32, 4, -1).mean(axis=1), late])
    np.testing.assert_allclose(frames(models / name, signal, [1, 4]), expected[:16], atol=1e-4)


@pytest.mark.parametrize("name", FAMILIES)
def test_one_sample_is_enough(models, name):
    found = frames(models / name, noise(1), instance_seconds=0.2)
    assert len(found) == 1 and np.isfinite(found).all()


def test_long_clips_go_in_independent_windows(models):
    signal, folder = noise(5 * 16000), models / "whisper"
    windows = [frames(folder, signal[at : at + 32000]) for at in (64000, 32000, 0)]
    np.testing.assert_array_equal(frames(folder, signal), np.vstack(windows[::-1]))
    np.testing.assert_array_equal(frames(folder, signal[:32500]), windows[-1])


def test_instances_are_means_of_frames(models):
    signal, folder = noise(8000), models / "whisper"
    expected = [part.mean(axis=0) for part in np.split(frames(folder, signal), [10, 20])]
    np.testing.assert_allclose(frames(folder, signal, instance_seconds=0.2), expected, atol=1e-6)


@pytest.mark.parametrize("name", FAMILIES)
def test_no_later_layer_is_run_and_the_model_is_kept(models, name, monkeypatch):
    frames(models / name, noise(100))
    monkeypatch.setattr(tf.AutoModel, "from_pretrained", None)
    blocks = loading.load(Pretrained(str(models / name)), False, "cpu").taps
    monkeypatch.setattr(blocks[1], "forward", None)
    frames(models / name, noise(100), [0, 1])
    with pytest.raises(TypeError):
        frames(models / name, noise(100), [2])


@pytest.mark.parametrize(
    ("layers", "message"), [([], "layers"), ([4], "has layers 0 to 3"), ([-1], "layers")]
)
def test_layers_that_do_not_exist(models, layers, message):
    with pytest.raises(TagbagError, match=message):
        frames(models / "whisper", noise(100), layers)


@pytest.mark.parametrize(
    ("name", "layer"), [("whisper", 2), ("hubert", 1), ("ast", 3), ("clap", 4)]
)
def test_each_family_has_a_default_layer(models, name, layer):
    found = frames(models / name, noise(8000), None)
    np.testing.assert_array_equal(found, frames(models / name, noise(8000), [layer]))


def test_a_device_that_is_absent_is_named(models):
    with pytest.raises(TagbagError, match=r"cuda:99, but torch finds only .*cpu"):
        frames(models / "whisper", noise(100), device="cuda:99")


def as_published(source, folder):
    """Copy a model with pytorch_model.bin alone, and weight norm under its names of 2023."""
    from safetensors.torch import load_file

    weights = shutil.copytree(source, folder) / "model.safetensors"
    tensors = {
        name.replace("parametrizations.weight.original0", "weight_g").replace(
            "parametrizations.weight.original1", "weight_v"
        ): tensor
        for name, tensor in load_file(weights).items()
    }
    torch.save(tensors, folder / "pytorch_model.bin")
    weights.unlink()
    return folder


@pytest.mark.parametrize("name", ["hubert", "clap"])
def test_pytorch_model_bin_gives_the_same_frames(models, name, tmp_path):
    found = frames(as_published(models / name, tmp_path / "model"), noise(8000))
    np.testing.assert_array_equal(found, frames(models / name, noise(8000)))


@pytest.mark.parametrize("kept", [0, 9, 5000])
@pytest.mark.parametrize("file", ["model.safetensors", "pytorch_model.bin"])
def test_weights_that_are_cut_short_are_refused(models, tmp_path, file, kept):
    copy = as_published if file.endswith("bin") else shutil.copytree
    os.truncate(copy(models / "hubert", tmp_path / "model") / file, kept)
    with pytest.raises(TagbagError, match=r"Cannot load|damaged"):
        frames(tmp_path / "model", noise(100))


def configured(folder, **changes):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))
    return folder


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("file", ["pytorch_model.bin", "adapter_model.bin"])
def test_weights_cannot_run_code(models, tmp_path, monkeypatch, file):
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    folder = as_published(models / "hubert", tmp_path / "model")
    torch.save({"weight": MakesFolder(tmp_path / "ran")}, folder / file)
    if file == "adapter_model.bin":
        configured(folder, transformers_weights=file)
    with pytest.raises(TagbagError, match="more than tensors"):
        frames(folder, noise(100))
    assert not (tmp_path / "ran").exists()


def test_missing_weights_are_not_made_up(models, tmp_path):
    folder = configured(shutil.copytree(models / "hubert", tmp_path / "model"), num_hidden_layers=4)
    with pytest.raises(TagbagError, match="lacks weights"):
        frames(folder, noise(100))


LIKE_MERT = """
from transformers import HubertModel
from transformers.configuration_utils import PretrainedConfig
print("a warning")

class Config(PretrainedConfig):
    model_type = "mert_model"

class Model(HubertModel):
    config_class, base_model_prefix = Config, "mert_model"

    def forward(self, input_values):
        frames = self.feature_projection(self.feature_extractor(input_values).transpose(1, 2))
        return self.encoder(
            self._mask_hidden_states(frames, mask_time_indices=None),
            attention_mask=None,
            output_attentions=self.config.output_attentions,
            output_hidden_states=self.config.output_hidden_states,
            return_dict=self.config.use_return_dict,
        )
"""


def test_a_models_own_code_runs_only_when_trusted(models, tmp_path, monkeypatch, capsys):
    """MERT is built like this: HuBERT's blocks, under a config that lacks its newer keys."""
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "c"))
    folder = as_published(models / "hubert", tmp_path / "mert")
    config = json.loads((folder / "config.json").read_text())
    del config["conv_pos_batch_norm"]
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close(){LIKE_MERT}")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    configured(folder, model_type="mert_model", auto_map=classes)
    with pytest.raises(TagbagError, match="trust_remote_code: true"):
        frames(folder, noise(2000))
    assert not (tmp_path / "ran").exists()
    found = frames(folder, noise(2000), trust_remote_code=True)
    np.testing.assert_array_equal(found, frames(models / "hubert", noise(2000)))
    assert not capsys.readouterr().out


def test_the_missing_extra_is_named():
    script = "import sys; sys.modules['torch'] = None; import tagbag.features.hidden_states"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "TagbagError" in run.stderr and "tagbag[embeddings]" in run.stderr


def test_a_saved_model_keeps_its_revision_when_the_hub_moves_on(models, hub):
    hub.publish("a" * 40, models / "whisper")
    saved = Embeddings(kind="embeddings", model=hub.name).portable()
    hub.publish("b" * 40, models / "hubert")
    for revision, name in (saved.revision, "whisper"), (None, "hubert"):
        found = frames(hub.name, noise(8000), revision=revision)
        np.testing.assert_array_equal(found, frames(models / name, noise(8000)))
