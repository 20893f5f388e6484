"""Each family of models, tiny and with random weights, against transformers' own hidden states."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tagbag.audio.recording import Recording
from tagbag.errors import TagbagError

torch = pytest.importorskip("torch")
tf = pytest.importorskip("transformers")

from tagbag.features import embeddings  # noqa: E402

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
    settings = {"model": str(folder), "layers": list(layers), "instance_seconds": 0} | settings
    recording = Recording.from_array(signal, embeddings.rate(settings))
    return np.vstack(list(embeddings.extract(recording, settings)))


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
    np.testing.assert_allclose(frames(models / "ast", signal, range(4)), expected[:5], atol=1e-5)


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
    blocks = embeddings._encoder(str(models / name), False).taps
    monkeypatch.setattr(blocks[1], "forward", None)
    frames(models / name, noise(100), [0, 1])
    with pytest.raises(TypeError):
        frames(models / name, noise(100), [2])


@pytest.mark.parametrize("layers", [[], [4], [-1]])
def test_layers_that_do_not_exist(models, layers):
    with pytest.raises(TagbagError, match="has layers 0 to 3"):
        frames(models / "whisper", noise(100), layers)


def test_pickled_or_damaged_weights_are_refused(models, tmp_path):
    folder = shutil.copytree(models / "hubert", tmp_path / "model")
    torch.save(hubert()[0].state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(TagbagError, match="Cannot load"):
        frames(folder, noise(100))
    (folder / "model.safetensors").unlink()
    with pytest.raises(TagbagError, match="safetensors"):
        frames(folder, noise(100))


def configured(folder, **changes):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))
    return folder


def test_a_config_cannot_point_at_a_pickle(models, tmp_path, monkeypatch):
    folder = shutil.copytree(models / "hubert", tmp_path / "model")
    torch.save(hubert()[0].state_dict(), folder / "adapter_model.bin")
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(TagbagError, match="holds a pickle"):
        frames(configured(folder, transformers_weights="adapter_model.bin"), noise(100))


def test_missing_weights_are_not_made_up(models, tmp_path):
    folder = configured(shutil.copytree(models / "hubert", tmp_path / "model"), num_hidden_layers=4)
    with pytest.raises(TagbagError, match="lacks weights"):
        frames(folder, noise(100))


def test_a_models_own_code_runs_only_when_trusted(models, tmp_path, monkeypatch):
    """MERT is built like this: a subclass of HuBERT, in a file beside the weights."""
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "c"))
    folder = shutil.copytree(models / "hubert", tmp_path / "mert")
    (folder / "own.py").write_text(
        "from transformers import HubertConfig, HubertModel\n"
        f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
        "class Config(HubertConfig):\n    model_type = 'mert_model'\n"
        "class Model(HubertModel):\n    config_class = Config\n"
    )
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    configured(folder, model_type="mert_model", auto_map=classes)
    with pytest.raises(TagbagError, match="trust_remote_code: true"):
        frames(folder, noise(2000))
    assert not (tmp_path / "ran").exists()
    found = frames(folder, noise(2000), trust_remote_code=True)
    np.testing.assert_array_equal(found, frames(models / "hubert", noise(2000)))


def test_the_missing_extra_is_named():
    script = "import sys; sys.modules['torch'] = None; import tagbag.features.embeddings"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "TagbagError" in run.stderr and "tagbag[embeddings]" in run.stderr
