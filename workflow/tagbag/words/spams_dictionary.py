"""Dictionary learning by SPAMS, as the paper did it."""

import numpy as np
import spams

BATCH = 512


def learn_dictionary(
    frames: np.ndarray, start: np.ndarray, penalty: float, *, steps: int
) -> np.ndarray:
    atoms = spams.trainDL(
        np.asfortranarray(frames.T),
        D=np.asfortranarray(start.T),
        K=len(start),
        lambda1=penalty,
        mode=2,
        batchsize=BATCH,
        iter=-(-steps // BATCH),
        numThreads=1,
        verbose=False,
    )
    return np.ascontiguousarray(atoms.T)
