import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process.kernels import Matern

from replicas import serve
from tagbag import Tagger, load_model
from tagbag.audio.recording import Recording
from tagbag.classifiers.kernel import _kernel
from tagbag.errors import TagbagError
from tagbag.features.musicnn import PATCH, Musicnn, weights

# What benchmarks/musicnn_original.py gives for `synthetic()` in a float WAV file.
ORIGINAL = json.loads((Path(__file__).parent / "stored" / "musicnn-original.json").read_text())
FILE = "MSD_musicnn/.data-00000-of-00001"


def synthetic():
    """Three patches at 16 kHz: plucked notes, drums over a bass, and a voice-like glide."""
    t = np.arange(48000) / 16000
    noise = np.random.RandomState(0).standard_normal(len(t))
    pitch = 220 * 2 ** (np.array([0, 4, 7, 12, 9, 5])[(2 * t).astype(int)] / 12)
    notes = sum(np.sin(2 * np.pi * n * pitch * t) * np.exp(-3 * n * (t % 0.5)) for n in range(1, 9))
    drums = 2 * noise * np.exp(-40 * (t % 0.25)) + np.sign(np.sin(2 * np.pi * 55 * t))
    phase = 2 * np.pi * (300 * t + 20 * t**2) + 2 * np.sin(2 * np.pi * 6 * t)
    glide = sum(np.sin(n * phase) / n for n in range(1, 12)) + 0.01 * noise
    return (0.1 * np.concatenate([notes, drums, glide])).astype(np.float32)


def extracted(signal, **settings):
    return np.vstack(list(Musicnn.read(settings).extract(Recording.from_array(signal, 16000))))


@pytest.mark.usefixtures("musicnn_weights")
@pytest.mark.parametrize("model", ["msd", "mtt"])
def test_the_layers_are_the_originals(model):
    ours = extracted(synthetic(), model=model, layers=["tags", "penultimate"])
    assert ours.dtype == np.float32
    np.testing.assert_allclose(ours[:, :50], ORIGINAL[model]["tags"], atol=0.002)
    np.testing.assert_allclose(ours[:, 50:], ORIGINAL[model]["penultimate"], atol=0.02)


@pytest.mark.usefixtures("musicnn_weights")
@pytest.mark.parametrize(
    ("samples", "patches"),
    [(1, 1), (PATCH - 257, 1), (2 * PATCH - 257, 1), (2 * PATCH - 256, 2), (17 * PATCH, 17)],
)
def test_a_clip_has_as_many_patches_as_in_the_original_and_at_least_one(samples, patches):
    layers = extracted(np.resize(synthetic()[100:], samples), layers=["mean-pool", "max-pool"])
    assert layers.shape == (patches, 2 * 256)
    assert (layers[:, :256] <= layers[:, 256:] + 1e-4).all()


def test_each_network_names_its_tags_and_weights():
    msd, mtt = Musicnn(), Musicnn.read({"model": "MTT"})
    assert len(set(msd.tag_names)) == len(set(mtt.tag_names)) == 50
    assert (msd.tag_names[5], mtt.tag_names[49]) == ("female vocalists", "choral")
    assert (msd.fingerprint()[:8], mtt.fingerprint()[:8]) == ("8579734e", "041f3935")


@pytest.mark.parametrize("wrong", [{"model": "vgg"}, {"layers": []}, {"layers": ["last"]}])
def test_wrong_settings_are_named(wrong):
    with pytest.raises(TagbagError, match=next(iter(wrong))):
        Musicnn.read(wrong)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """An empty folder for the weights, and a mirror with nothing on it yet."""
    monkeypatch.setenv("TAGBAG_MODELS", str(tmp_path / "my models"))
    (tmp_path / "mirror" / "musicnn" / "MSD_musicnn").mkdir(parents=True)
    with serve(tmp_path / "mirror") as server:
        monkeypatch.setenv("TAGBAG_MIRROR", server.url)
        yield server


def test_the_weights_are_fetched_once(musicnn_weights, mirror, tmp_path):
    (mirror.root / "musicnn" / FILE).symlink_to(musicnn_weights / FILE)
    assert weights.obtain("msd") == weights.obtain("msd") == tmp_path / "my models" / FILE
    assert len(mirror.requests) == 1


def test_without_a_source_the_message_says_which_file_to_put_where(mirror, tmp_path):
    with pytest.raises(TagbagError) as error:
        weights.obtain("msd")
    assert str(tmp_path / "my models" / FILE) in str(error.value)
    assert f"jordipons/musicnn/516acb2a0ff5ef73f64547898e018e793152c506/musicnn/{FILE}" in str(
        error.value
    )


def test_other_weights_are_refused_and_not_kept(mirror):
    (mirror.root / "musicnn" / FILE).write_bytes(b"other weights")
    with pytest.raises(TagbagError, match=Musicnn().fingerprint()):
        weights.obtain("msd")
    assert not weights.location("msd").exists()


def test_the_authors_release_fills_the_folder(musicnn_weights, mirror, tmp_path):
    with zipfile.ZipFile(tmp_path / "release.whl", "w") as wheel:
        for name in FILE, FILE.replace("MSD", "MTT"):
            wheel.write(musicnn_weights / name, f"musicnn/{name}")
    weights.unpack(tmp_path / "release.whl")
    assert weights.location("mtt").stat().st_size == 9_465_596
    assert not mirror.requests


@pytest.mark.usefixtures("musicnn_weights")
@pytest.mark.parametrize("recipe", ["musicnn", "fusion-musicnn"])
def test_a_recipe_learns_and_its_saved_model_records_the_weights(recipe, music, tmp_path):
    table = pd.read_csv(music / "tags.csv")
    paths = [next((music / "audio").glob(f"{Path(clip).stem}.*")) for clip in table["clip"]]
    Y = table["tags"].str.replace("; ", ";").str.get_dummies(";")
    Y = Y.loc[:, (Y[:24].sum() >= 6) & (Y[:24].sum() <= 18)]
    tagger = Tagger(recipe, cores=1).fit(paths[:24], Y[:24])
    assert tagger.score(paths[24:], Y[24:]) > 0.65
    tagger.model_.save(tmp_path / "model.tagbag")
    model = load_model(tmp_path / "model.tagbag")
    assert model.contents.header.parts[0].fingerprint == weights.CHECKSUMS["msd"]
    np.testing.assert_allclose(
        model.tag(paths[:3], cores=1), tagger.predict_proba(paths[:3]), atol=1e-5
    )


def test_the_laplacian_kernel_is_scikit_learns_matern_of_order_one_half():
    points = np.random.default_rng(0).standard_normal((20, 50)).astype(np.float32) / 10
    ours, theirs = _kernel(points[:10], points[10:], "laplacian"), Matern(nu=0.5)(points)[:10, 10:]
    np.testing.assert_allclose(ours, theirs, atol=1e-3)
    assert np.ptp(np.diag(_kernel(points, points, "laplacian"))) < 1e-5
