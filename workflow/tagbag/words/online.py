"""Online dictionary learning (Mairal, Bach, Ponce and Sapiro, 2009).

Each batch is encoded, its codes are added to the running sums ``A = sum a'a`` and ``B = sum a'x``,
and each atom in turn moves to the minimum of ``0.5 tr(D'AD) - tr(D'B)`` within the unit ball.
"""

import numpy as np

from tagbag.compiled import kernel
from tagbag.words.lasso import encoder

BATCH = 1024
ATOMS_PER_BLOCK = 32
# The codes of one batch only nudge the atoms, so rough ones serve as well as exact ones.
CODE_TOLERANCE = 3e-3


@kernel
def _add_products(
    ends: np.ndarray, atoms: np.ndarray, weights: np.ndarray, products: np.ndarray
) -> None:
    """Add ``a'a`` for each code of a CSR matrix."""
    for frame in range(len(ends) - 1):
        used, values = atoms[ends[frame] : ends[frame + 1]], weights[ends[frame] : ends[frame + 1]]
        for i in range(len(used)):
            row, value = products[used[i]], values[i]
            for j in range(len(used)):
                row[np.uint32(used[j])] += value * values[j]


@kernel
def _update_block(atoms: np.ndarray, residuals: np.ndarray, products: np.ndarray) -> None:
    """Update a block of atoms in turn, using up its ``residuals = B - AD``."""
    for j in range(len(atoms)):
        if products[j, j] > 1e-10:
            atom, change, energy = atoms[j], residuals[j], np.float32(0)
            for dim in range(len(atom)):
                change[dim] /= products[j, j]
                energy += (atom[dim] + change[dim]) * (atom[dim] + change[dim])
            norm = max(np.sqrt(energy), np.float32(1))
            for dim in range(len(atom)):
                moved = (atom[dim] + change[dim]) / norm
                atom[dim], change[dim] = moved, moved - atom[dim]
            for later in range(j + 1, len(atoms)):
                product, residual = products[later, j], residuals[later]
                for dim in range(len(change)):
                    residual[dim] -= product * change[dim]


def learn_dictionary(
    frames: np.ndarray, start: np.ndarray, penalty: float, *, steps: int
) -> np.ndarray:
    """Return (atoms, dims) after ``steps`` frames, taken in order and cyclically."""
    dictionary = start.copy()
    products = np.zeros((len(start), len(start)), np.float32)
    targets = np.zeros_like(dictionary)
    for done, first in enumerate(range(0, steps, BATCH)):
        batch = frames[np.arange(first, min(first + BATCH, steps)) % len(frames)]
        codes = encoder(dictionary, penalty, tolerance=CODE_TOLERANCE)(batch)
        # Early codes came from a poor dictionary and are forgotten fast.
        memory = (done / (done + 1)) ** 8
        products *= memory
        _add_products(codes.indptr, codes.indices, codes.data, products)
        targets *= memory
        targets += codes.T @ batch
        for at in range(0, len(dictionary), ATOMS_PER_BLOCK):
            block = slice(at, at + ATOMS_PER_BLOCK)
            residuals = targets[block] - products[block] @ dictionary
            _update_block(dictionary[block], residuals, products[block, block].copy())
    return dictionary
