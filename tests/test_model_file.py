"""Model files: the stored ones of every format, and those that must be refused.

The stored models were trained on synthetic music. Never rewrite them or their results.
"""

import io
import json
import shutil
import sys
import tracemalloc
import wave
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile

import tagbag
from tagbag import TagbagError, load_model
from tagbag.pipeline.model_header import read_header

STORED = Path(__file__).with_name("stored")
MODELS = sorted(STORED.glob("*.tagbag"))
SPECIAL = STORED / "special"


def write_notes(path):
    time = np.arange(5 * 22050) / 22050
    notes = np.sin(2 * np.pi * 220 * 1.26 ** (time * 2 // 1) * time) * np.exp(-4 * (time * 2 % 1))
    hiss = np.sin(1e4 * time**2 * np.sqrt(1 + time))
    soundfile.write(path, 0.4 * notes + 0.02 * hiss, 22050, "FLOAT")
    return path


def write_sawtooth(path):
    """Integers alone give the same bytes on every machine, and format 1 draws bags by those."""
    at = np.arange(5 * 22050)
    signal = (at * (3 + at // 11025 * 7 % 11) % 256 - 128) * (11025 - at % 11025) // 128
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
        file.writeframes(signal.astype("<i2").tobytes())
    return path


def write_features(path):
    np.save(path, np.sin(np.arange(45.0) ** 2).round(3).reshape(9, 5))
    return path


def assert_as_stored(model, clip):
    found = load_model(model, trust_code=True).tag(clip).iloc[0].to_dict()
    assert found == pytest.approx(json.loads(model.with_suffix(".json").read_text()), abs=2e-3)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_stored_models_give_the_tags_they_always_gave(path, tmp_path):
    assert_as_stored(path, write_notes(tmp_path / "notes.wav"))


def test_so_do_bags_precomputed_features_and_plugins_of_format_1(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(SPECIAL)
    for name in ("intra", "inter", "plugin"):
        assert_as_stored(SPECIAL / f"v1-{name}.tagbag", write_sawtooth(tmp_path / "saw.wav"))
    assert_as_stored(SPECIAL / "v1-precomputed.tagbag", write_features(tmp_path / "clip.npy"))


def test_a_model_of_format_1_is_the_same_once_saved_again(tmp_path):
    load_model(SPECIAL / "v1-intra.tagbag").save(tmp_path / "v1-intra.tagbag")
    shutil.copy(SPECIAL / "v1-intra.json", tmp_path)
    assert_as_stored(tmp_path / "v1-intra.tagbag", write_sawtooth(tmp_path / "saw.wav"))


def opened(name):
    arrays = dict(np.load(STORED / f"{name}.tagbag"))
    return json.loads(arrays.pop("header").tobytes()), arrays


def written(path, header, arrays, save=np.savez):
    with open(path, "wb") as file:
        save(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return path


def edited(path, name, changes):
    """Write a stored model with other values at dotted places of its header; ... removes one."""
    header, arrays = opened(name)
    for place, value in changes.items():
        *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
        node = header["model"]
        for step in steps:
            node = node[step]
        node.pop(last) if value is ... else node.__setitem__(last, value)
    return written(path, header, arrays)


@pytest.mark.parametrize(
    "features",
    [
        {"kind": "musicnn", "model": "msd", "layers": ["penultimate"]},
        {"kind": "embeddings", "model": "a/b", "layers": [2], "instance_seconds": 0.2}
        | {"trust_remote_code": False},
    ],
    ids=lambda features: features["kind"],
)
def test_features_without_a_stored_model_keep_their_meaning(features):
    """A new setting fails this, or a stored model, until `model_header.ADDED` has its old value."""
    model = opened("v2-logistic")[0]["model"]
    model["parts"][0]["features"] = features | {"normalise": True}
    assert read_header(model).parts[0].features.seconds is None


@pytest.mark.parametrize(
    ("name", "place", "value", "cause"),
    [
        ("v1-fusion", "classifier", "forest", "classifier 'forest'"),
        ("v1-fusion", "classifier", "svm", "array"),
        ("v1-fusion", "tags.0", ..., "15 tags, but 16 priors"),
        ("v1-fusion", "tags.1", "bass", "same name"),
        ("v1-fusion", "parts.1", ..., "1 parts, but 2 codebooks"),
        ("v1-fusion", "parts.0.extractor.window", 2**30, "window"),
        ("v1-fusion", "parts.0.extractor.bands", 17, "length 64, where 68"),
        ("v1-fusion", "parts.0.words.atoms", 15, "length 16, where 15"),
        ("v1-mirex2009", "combine", "rank", "ranks"),
        ("v2-kernel", "thresholds.0", ..., "15 thresholds"),
        ("v2-kernel", "thresholds.0", float("nan"), "thresholds"),
        ("v2-kernel", "priors.0", 2, "priors"),
        ("v2-kernel", "parts.0.features.normalise", ..., "lacks the setting 'normalise'"),
        ("v2-kernel", "parts.0.features.kind", "audio-words", "features 'audio-words'"),
        ("v2-svm", "parts.0.pooling", "mean-std", "length 16, where 32"),
        ("v2-svm", "bagging.q", 1e9, "bagging"),
    ],
)
def test_a_wrong_header_is_refused_with_its_cause(name, place, value, cause, tmp_path):
    with pytest.raises(TagbagError, match=rf"is damaged \(.*{cause}"):
        load_model(edited(tmp_path / "bad", name, {place: value}))


def test_a_tag_cannot_be_removed_along_with_its_prior(tmp_path):
    with pytest.raises(TagbagError, match="length 16, where 15"):
        load_model(edited(tmp_path / "bad", "v1-fusion", {"tags.0": ..., "priors.0": ...}))


def places(node, prefix=""):
    items = node.items() if isinstance(node, dict) else enumerate(node[:2])
    for key, value in items:
        yield f"{prefix}{key}"
        yield from places(value, f"{prefix}{key}.") if isinstance(value, dict | list) else ()


@pytest.mark.parametrize("name", ["v1-audio-words", "v2-kernel"])
def test_any_value_in_a_header_gives_a_clear_error_or_a_model_that_works(name, tmp_path):
    rng, notes = np.random.default_rng(0), write_notes(tmp_path / "notes.wav")
    values = [..., None, -1, 0, 1e300, 10**30, "", "x", [], {}, [[]], True]
    for place in places(opened(name)[0]["model"]):
        for choice in rng.permutation(len(values))[:3]:
            try:
                model = load_model(edited(tmp_path / "bad", name, {place: values[choice]}))
            except TagbagError:
                continue
            (result,) = model.stream([notes], cores=1)
            assert result.problem or np.isfinite(result.probabilities).all(), place


@pytest.mark.parametrize("name", ["v1-mirex2009", "v2-svm", "v2-kernel", "v2-logistic", "v2-mlp"])
def test_every_array_is_checked(name, tmp_path):
    header, arrays = opened(name)
    for key, array in arrays.items():
        wrong = [array[None], array.astype(str), array.astype(complex), None]
        wrong += [array[:-1], array[..., :-1]] if array.ndim else []
        wrong += {"f": [array * np.nan], "i": [-1 - array, array + 999]}.get(array.dtype.kind, [])
        for value in wrong:
            others = {k: v for k, v in (arrays | {key: value}).items() if v is not None}
            with pytest.raises(TagbagError, match="is damaged"):
                load_model(written(tmp_path / "bad", header, others))


def test_damaged_and_newer_files_get_clear_errors(tmp_path):
    data, path = (STORED / "v2-kernel.tagbag").read_bytes(), tmp_path / "bad.tagbag"
    flipped = bytes(byte ^ 1 if at == len(data) // 2 else byte for at, byte in enumerate(data))
    for content in (b"", b"text", data[:-100], flipped):
        path.write_bytes(content)
        with pytest.raises(TagbagError, match="is damaged"):
            load_model(path)
    with pytest.raises(TagbagError, match="Upgrade tagbag"):
        load_model(written(path, {"format": "tagbag-model", "version": 99}, {}))


def test_a_model_that_was_compressed_opens(tmp_path):
    path = written(tmp_path / "packed", *opened("v1-mirex2009"), np.savez_compressed)
    assert load_model(path).key == load_model(STORED / "v1-mirex2009.tagbag").key


@pytest.mark.parametrize("member", ["header", "bags/0/fill"])
@pytest.mark.parametrize("held", [0, 30_000_000], ids=["claimed", "packed"])
def test_a_vast_array_is_refused_without_being_unpacked(member, held, tmp_path):
    start, path = io.BytesIO(), tmp_path / "bomb"
    layout = {"descr": "|u1", "fortran_order": False, "shape": (held or 2**40,)}
    np.lib.format.write_array_header_1_0(start, layout)
    with zipfile.ZipFile(STORED / "v1-fusion.tagbag") as model:
        members = {name: model.read(name) for name in model.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as bomb:
        for name, data in (members | {f"{member}.npy": start.getvalue() + bytes(held)}).items():
            bomb.writestr(name, data)
    load_model(STORED / "v1-fusion.tagbag")  # so that no import is counted
    tracemalloc.start()
    with pytest.raises(TagbagError, match="is damaged"):
        load_model(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


def test_no_code_that_a_header_names_runs_without_trust(tmp_path, monkeypatch):
    (tmp_path / "named.py").write_text("open('ran', 'w').close()")
    monkeypatch.chdir(tmp_path)
    plugin = {"kind": "named:f", "normalise": True, "rate": 22050, "options": {}}
    with pytest.raises(TagbagError, match="--trust-code"):
        load_model(edited(tmp_path / "bad", "v2-mlp", {"parts.0.features": plugin}))
    for name, place in ("v2-mlp", "classifier.kind"), ("v1-fusion", "classifier"):
        with pytest.raises(TagbagError, match="no model with the classifier 'named:C'"):
            load_model(edited(tmp_path / "bad", name, {place: "named:C"}), trust_code=True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("module", ["my_features", "my_sizes"])
def test_a_model_notices_an_edit_of_its_plugin(module, music, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_sizes.py").write_text("SIZE = 8\n")
    (tmp_path / "my_features.py").write_text(
        "from my_sizes import SIZE\ndef f(signal, rate):\n"
        "    return abs(signal[: 1000 * SIZE].reshape(-1, SIZE))\n"
    )
    paths, overrides = sorted((music / "audio").iterdir())[:8], {"features.kind": "my_features:f"}
    tagger = tagbag.Tagger("echonest", overrides, cores=1).fit(paths, np.arange(8)[:, None] % 2)
    tagger.model_.save(tmp_path / "model")
    assert load_model(tmp_path / "model", trust_code=True).key == tagger.model_.key
    with open(tmp_path / f"{module}.py", "a") as source:
        source.write("SIZE = 9\n")
    with pytest.raises(TagbagError, match="have changed since"):
        load_model(tmp_path / "model", trust_code=True)
    for name in ("my_features", "my_sizes"):
        sys.modules.pop(name, None)
