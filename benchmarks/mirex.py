"""Time the MIREX 2009 system's AdaBoost and features beside scikit-learn and librosa."""

from functools import partial
from pathlib import Path
from typing import Any

import librosa
import numpy as np
import pandas as pd
import soundfile
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import roc_auc_score

from runs import timed
from tagbag.audio.recording import Recording
from tagbag.classifiers.stumps import boost, staged_scores
from tagbag.features.mirex import Mirex, cepstrum, dynamics, timbre
from tagbag.features.mirex.frames import RATE, SHORT
from tagbag.features.mirex.pitch import pitch
from tagbag.features.mirex.tonality import FRAMING, tonality

# Dimensions and rounds; scikit-learn's time sets how many rounds are affordable.
BOOSTING = ((913, 8), (174, 30))
CLIPS = 20


def majorminer(data: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return z-scores and labels, and a mask of two thirds of the clips for training."""
    table = pd.read_csv(data / "majorminer" / "features.csv.gz", index_col="clip")
    rows = pd.read_csv(data / "majorminer" / "majorminer.tsv", sep="\t", header=None, quoting=3)
    labels = pd.crosstab(rows[0], rows[5]).reindex(table.index, fill_value=0) > 0
    train = np.random.default_rng(0).permutation(len(table)) % 3 > 0
    # scikit-learn will not split between values less than 1e-7 apart, and some features are tiny.
    scores = (table - table[train].mean()) / table[train].std()
    X = scores.replace([np.inf, -np.inf], 0).fillna(0).to_numpy(np.float32)
    return X, labels.to_numpy(), train


def our_boosting(X: np.ndarray, Y: np.ndarray, test: np.ndarray, rounds: int) -> np.ndarray:
    return staged_scores(boost(X, Y, rounds), test, [rounds])[0]


def their_boosting(X: np.ndarray, Y: np.ndarray, test: np.ndarray, rounds: int) -> np.ndarray:
    models = (AdaBoostClassifier(n_estimators=rounds, random_state=0).fit(X, y) for y in Y.T)
    return np.transpose([model.decision_function(test) for model in models])


def adaboost(data: Path) -> list[dict]:
    everything, Y, train = majorminer(data)
    results = []
    for dims, rounds in BOOSTING:
        X = everything[:, np.linspace(0, everything.shape[1] - 1, dims).astype(int)]
        task = X[train], Y[train], X[~train], rounds
        their_boosting(X[train], Y[train, :1], X[~train], 1)
        our_boosting(*task)
        theirs, expected = timed(partial(their_boosting, *task))
        ours, found = timed(partial(our_boosting, *task))
        auc = [roc_auc_score(Y[~train], scores) for scores in (found, expected)]
        results.append(
            {
                "Rows x dims x tags": f"{train.sum():,} x {dims} x {Y.shape[1]}",
                "Stumps": rounds,
                "scikit-learn (s)": theirs,
                "Ours (s)": ours,
                "Speed-up (x)": theirs / ours,
                "Mean test AUC, theirs": f"{auc[1]:.4f}",
                "Mean test AUC, ours": f"{auc[0]:.4f}",
            }
        )
    return results


def our_shared_features(signal: np.ndarray) -> float:
    """Return the mean centroid, having computed all that librosa also offers."""
    recording = Recording.from_array(signal, RATE)
    shapes, cepstra = [], []
    for frames in SHORT.blocks(recording):
        spectra = SHORT.magnitudes(frames)
        dynamics.level_and_crossings(frames)
        shapes.append(timbre.spectral_shape(spectra))
        cepstra.append(cepstrum.mfcc(spectra))
    cepstrum.delta(cepstrum.delta(SHORT.track(cepstrum.NAMES, np.vstack(cepstra)), ""), "")
    tonality(recording)
    pitch(recording)
    return np.nanmean(np.vstack(shapes)[:, 0])


def their_shared_features(signal: np.ndarray) -> float:
    """The same with librosa, on the same frames, and with each spectrum computed once."""

    def magnitudes(framing: Any) -> np.ndarray:
        sizes = {"n_fft": framing.points, "win_length": framing.size, "hop_length": framing.hop}
        return np.abs(librosa.stft(signal, window="hamming", center=False, **sizes))

    feature = librosa.feature
    frames = {"frame_length": SHORT.size, "hop_length": SHORT.hop, "center": False}
    feature.rms(y=signal, **frames)
    feature.zero_crossing_rate(signal, **frames)
    S = magnitudes(SHORT)
    centroid = feature.spectral_centroid(S=S, sr=RATE)
    feature.spectral_bandwidth(S=S, sr=RATE, centroid=centroid)
    for share in (0.85, 0.95):
        feature.spectral_rolloff(S=S, sr=RATE, roll_percent=share)
    feature.spectral_flatness(S=S, power=1)
    mel = feature.melspectrogram(S=S, sr=RATE, n_mels=40, fmin=133, fmax=6855)
    feature.delta(feature.delta(feature.mfcc(S=np.log10(mel + 1e-16), n_mfcc=14), width=5), width=5)
    feature.tonnetz(chroma=feature.chroma_stft(S=magnitudes(FRAMING), sr=RATE, tuning=0))
    librosa.yin(signal, fmin=75, fmax=2400, sr=RATE, **frames)
    return centroid[centroid > 0].mean()


def features(data: Path) -> list[dict]:
    clips = pd.read_csv(data / "mirtoolbox" / "features.csv")["clip"].unique()[:CLIPS]
    paths = (data / "4q" / "audios" / f"{clip}.mp3" for clip in clips)
    signals = [soundfile.read(p, dtype="float32", always_2d=True)[0].mean(axis=1) for p in paths]

    def whole_set(segmentation: bool) -> np.ndarray:
        mirex = Mirex(kind="mirex", segmentation=segmentation)
        return np.vstack([b for x in signals for b in mirex.extract(Recording.from_array(x, RATE))])

    def row(what: str, against: str, theirs: float, ours: float, check: str) -> dict:
        times = {"Theirs (s)": theirs, "Ours (s)": ours, "Speed-up (x)": theirs / ours}
        return {"Features": what, "Against": against, **times, "Check": check}

    results = []
    whole_set(True)
    for segmentation in (False, True):
        ours, rows = timed(partial(whole_set, segmentation), 5)
        what = f"All, {'with' if segmentation else 'no'} segmentation"
        check = f"{len(rows)} rows, {np.isfinite(rows).mean():.1%} of values defined"
        results.append(row(what, "real time", sum(map(len, signals)) / RATE, ours, check))
    their_shared_features(signals[0])
    theirs, expected = timed(lambda: np.array([their_shared_features(x) for x in signals]), 5)
    ours, found = timed(lambda: np.array([our_shared_features(x) for x in signals]), 5)
    gap = np.median(np.abs(found / expected - 1))
    what = "RMS, zero crossings, spectral shape, MFCCs, chroma and pitch"
    check = f"same frames; a clip's mean centroid differs by {gap:.2%} (median)"
    return [*results, row(what, "librosa", theirs, ours, check)]
