from collections import Counter

import numpy as np
import pytest
import soundfile
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from tagbag.dataset.reading import read_collection
from tagbag.dataset.synthetic import synthesise
from tagbag.settings.dataset import DataSetSettings


def collection(folder, **options):
    synthesise(folder, **options)
    return read_collection(
        DataSetSettings.read({"audio": folder / "audio", "tags": folder / "tags.csv"})
    )


def test_a_small_collection_has_every_tag(tmp_path):
    found = collection(tmp_path, clips=24)
    counts = Counter(tag for clip in found.clips for tag in clip.tags)
    assert (len(found.clips), len({"".join(clip.groups) for clip in found.clips})) == (24, 8)
    assert len(counts) == 16
    assert all(6 <= count <= 12 for count in counts.values())
    info = soundfile.info(tmp_path / "audio" / found.clips[0].file)
    assert (info.samplerate, info.duration) == (22050, 6)


def test_the_seed_decides_every_byte(tmp_path):
    def files(name, seed):
        synthesise(tmp_path / name, clips=12, seed=seed)
        return [path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))]

    first = files("a", 0)
    assert files("b", 0) == first
    assert not set(files("c", 1)) & set(first)


def test_the_tags_are_neither_trivial_nor_hopeless(tmp_path):
    librosa = pytest.importorskip("librosa")
    clips = collection(tmp_path).clips
    signals = (soundfile.read(tmp_path / "audio" / clip.file, dtype="float32")[0] for clip in clips)
    mfccs = (librosa.feature.mfcc(y=signal, sr=22050) for signal in signals)
    X = np.array([np.r_[mfcc.mean(axis=1), mfcc.std(axis=1)] for mfcc in mfccs])
    model = make_pipeline(StandardScaler(), LinearSVC(C=0.1, random_state=0))
    folds = list(GroupKFold(5).split(X, groups=["".join(clip.groups) for clip in clips]))
    aucs = []
    for tag in {tag for clip in clips for tag in clip.tags}:
        y = np.array([tag in clip.tags for clip in clips])
        scores = cross_val_predict(model, X, y, cv=folds, method="decision_function")
        aucs.append(roc_auc_score(y, scores))
    assert 0.7 < np.mean(aucs) < 0.87
