"""The lasso and dictionary learning, held to SPAMS."""

import numpy as np
import pytest

from tagbag import TagbagError, sparse_encode
from tagbag.features.extraction import extract, listen
from tagbag.features.pooling import mean_std, sum_sqrt
from tagbag.features.spectrum import Spectrum
from tagbag.words import online, whitening
from tagbag.words.packing import pack, rounded, unpack
from tagbag.words.stacks import stack, stack_blocks, stack_count
from tagbag.words.whitening import fit_whitening, whiten


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def objective(X, atoms, codes, penalty):
    codes = codes.toarray().astype(float)
    return 0.5 * np.square(X - codes @ atoms).sum(axis=1) + penalty * np.abs(codes).sum(axis=1)


def assert_as_good_as_spams(X, atoms, penalty, within=1e-5):
    pytest.importorskip("spams")
    from tagbag.words import spams_lasso as reference

    codes = sparse_encode(X, atoms, penalty)
    assert codes.has_canonical_format
    expected = objective(X, atoms, reference.encoder(atoms.astype(float), penalty)(X), penalty)
    assert np.all(objective(X, atoms, codes, penalty) <= expected * (1 + within))
    return codes


@pytest.mark.parametrize("seed", range(60))
def test_any_shape_and_scale(seed):
    rng = np.random.default_rng(seed)
    dims, count = rng.integers(3, 100), rng.integers(1, 400)
    atoms = unit(rng.normal(size=(count, dims)) + rng.choice([0, 0.5, 3]))
    size = 10 ** rng.uniform(-3, 3)
    X = size * unit(rng.normal(size=(40, dims)))
    assert_as_good_as_spams(X, atoms, size * 10 ** rng.uniform(-1.5, 0.3) / np.sqrt(dims))


def test_duplicate_opposite_zero_and_long_atoms_and_zero_frames():
    rng = np.random.default_rng(0)
    atoms = unit(rng.normal(size=(60, 20)))
    atoms = np.vstack([atoms, atoms[:20], -atoms[:9], np.zeros((2, 20)), *[atoms[:1]] * 40])
    atoms[30:40] *= 3
    X = np.vstack([np.zeros((1, 20)), atoms[:2], unit(rng.normal(size=(300, 20)))])
    assert assert_as_good_as_spams(X, atoms, 0.1)[0].nnz == 0


@pytest.mark.parametrize("flaw", ["none", "near copies", "short atoms", "orthogonal"])
@pytest.mark.parametrize("penalty", [0.021, 0.1])
def test_sixteen_bits_are_used_only_where_they_do_no_harm(flaw, penalty):
    rng = np.random.default_rng(1)
    atoms, X = unit(rng.normal(size=(300, 40))), unit(rng.normal(size=(100, 40)))
    if flaw == "near copies":
        atoms[150:] = unit(atoms[:150] + 3e-4 * rng.normal(size=(150, 40)))
    elif flaw == "short atoms":
        atoms[0] *= 300
    elif flaw == "orthogonal":
        atoms = np.eye(40)
    X[:20] = atoms[1:21] + 0.01 * X[:20]
    assert_as_good_as_spams(X, atoms, penalty, 1e-4 if flaw == "near copies" else 1e-5)


def test_more_coherent_atoms_in_use_than_dims():
    rng = np.random.default_rng(0)
    atoms, X = unit(rng.normal(size=(445, 88)) + 3), unit(rng.normal(size=(10, 88)))
    assert_as_good_as_spams(X, atoms, 0.002)


def test_a_frames_code_does_not_depend_on_the_frames_before_it():
    rng = np.random.default_rng(0)
    atoms, X = unit(rng.normal(size=(200, 40))), unit(rng.normal(size=(128, 40)))
    X[::3] *= 0.01
    forwards, backwards = sparse_encode(X, atoms, 0.1), sparse_encode(X[::-1], atoms, 0.1)
    assert forwards.toarray() == pytest.approx(backwards.toarray()[::-1], abs=1e-4)


def test_an_orthonormal_dictionary_soft_thresholds():
    X = np.array([[3.0, -0.5, -2.0]])
    assert sparse_encode(X, np.eye(3), 1).toarray() == pytest.approx(np.array([[2, 0, -1]]))
    assert sparse_encode(X[:0], np.eye(3), 1).shape == (0, 3)


@pytest.mark.parametrize(
    ("X", "penalty", "message"),
    [([[1, 2, 3]], 1, "frames x dims"), ([[1, np.nan]], 1, "NaN"), ([[1, 2]], 0, "above zero")],
)
def test_bad_arguments(X, penalty, message):
    with pytest.raises(TagbagError, match=message):
        sparse_encode(X, np.eye(2), penalty)


def test_real_frames(real_data):
    spectrum = Spectrum(kind="spectrum", bands=128)
    files = sorted((real_data / "4q/audios").iterdir())[:8]
    frames = [np.vstack([*extract(*listen(file, [spectrum]), spectrum)]) for file in files]
    stacks = np.random.default_rng(0).permutation(np.vstack([stack(f, 4) for f in frames]))
    white = whiten(stacks, *fit_whitening(stacks, 0.98))
    penalty = white.shape[1] ** -0.5
    atoms = online.learn_dictionary(white, white[:512], penalty, steps=4000)
    assert assert_as_good_as_spams(white[-300:], atoms, penalty).nnz > 3000


def test_dictionary_learning_does_as_well_as_spams_and_finds_the_atoms():
    pytest.importorskip("spams")
    from tagbag.words import spams_dictionary as reference

    rng = np.random.default_rng(0)
    truth = unit(rng.normal(size=(40, 24)))
    X = unit(rng.normal(size=(4500, 40)) * (rng.random((4500, 40)) < 0.08) @ truth + 1e-3)
    seen, held = X[:4000].astype(np.float32), X[4000:]
    ours, theirs = (
        m.learn_dictionary(seen, seen[:48], 0.15, steps=40_000) for m in (online, reference)
    )
    quality = [
        objective(held, D, sparse_encode(held, D, 0.15), 0.15).mean() for D in (ours, theirs)
    ]
    assert quality[0] <= 1.01 * quality[1]
    assert np.median(np.abs(truth @ ours.T).max(axis=1)) > 0.98
    assert np.linalg.norm(ours, axis=1).max() <= 1 + 1e-5


def test_whitening_agrees_with_scikit_learn():
    from sklearn.decomposition import PCA

    rng = np.random.default_rng(0)
    X = (rng.normal(size=(2000, 30)) * 0.85 ** np.arange(30) + 5).astype(np.float32)
    expected = unit(PCA(0.9, whiten=True).fit_transform(X.astype(float)))
    assert np.abs(whiten(X, *fit_whitening(X, 0.9))) == pytest.approx(np.abs(expected), abs=2e-3)


@pytest.mark.parametrize("variance", [0.5, 0.94])
def test_the_leading_components_alone_give_the_same_whitening(variance, monkeypatch):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(5000, 90)) * 0.92 ** np.arange(90)).astype(np.float32)
    expected = fit_whitening(X, variance)[1]
    monkeypatch.setattr(whitening, "LEADING", 8)  # enough for the first share, not the second
    assert np.abs(fit_whitening(X, variance)[1]) == pytest.approx(np.abs(expected), abs=1e-3)


@pytest.mark.parametrize("depth", [1, 3, 4, 5])
def test_overlapping_stacks_are_whitened_like_their_copy(depth):
    stacks = stack(np.random.default_rng(0).normal(size=(200, 6)), depth)
    fitted = fit_whitening(stacks, 0.9)
    for view in (stacks, stacks[::-1], np.asfortranarray(stacks)):
        assert whiten(view, *fitted) == pytest.approx(whiten(view.copy(), *fitted), abs=1e-5)


@pytest.mark.parametrize("bags", [1, 16, 37])
def test_codes_pool_like_their_dense_copy(bags):
    rng = np.random.default_rng(0)
    codes = sparse_encode(rng.normal(size=(50, 8)), rng.normal(size=(21, 8)), 3)
    counts = rng.integers(0, 3, (bags, 50))
    codes.data = rounded(codes.data)
    for pool in (sum_sqrt, mean_std):
        expected = pool(codes.toarray(), counts)
        for form in (codes, codes.tocsc(), unpack(*pack(codes), 21)):
            assert pool(form, counts) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("depth", [1, 3, 4, 16])
@pytest.mark.parametrize("frames", [2, 513, 514, 516, 2500])
def test_stacking_a_stream_equals_stacking_the_whole(depth, frames):
    values = np.arange(frames * 2.0).reshape(frames, 2)
    streamed = np.vstack(list(stack_blocks(np.array_split(values, 7), depth)))
    assert np.array_equal(streamed, stack(values, depth))
    assert len(streamed) == stack_count(frames, depth)
    assert np.array_equal(streamed[0], np.resize(values, 2 * depth))
