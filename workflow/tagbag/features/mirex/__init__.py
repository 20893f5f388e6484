"""The features of Lo, Wang and Wang's MIREX 2009 system, to MIRtoolbox's definitions.

An undefined value, such as the pitch of silence or the deviation of one frame, is NaN.
"""

from collections.abc import Iterator
from itertools import pairwise
from numbers import Real

import numpy as np
import soxr
from numpy.typing import ArrayLike
from pydantic import Field

from tagbag.audio.recording import Recording
from tagbag.errors import TagbagError
from tagbag.features.base import Features
from tagbag.features.mirex.analysis import FEATURE_NAMES, Analysis
from tagbag.features.mirex.frames import RATE
from tagbag.features.mirex.segmentation import boundaries

__all__ = ["FEATURE_NAMES", "Mirex", "mirex_features"]

LOWEST_RATE = 1000  # Hz; anything lower is a rate in kHz, or some other mistake
MOST_CHANNELS = 32


class Mirex(Features):
    """MIRtoolbox's features for each segment of a clip."""

    excerpt_seconds = 10

    segmentation: bool = Field(True, description="Cut clips at the novelty curve's peaks.")

    @property
    def one_instance(self) -> bool:
        return not self.segmentation

    @property
    def sample_rate(self) -> int:
        return RATE

    def extract(self, recording: Recording) -> Iterator[np.ndarray]:
        """Yield (segments, features) values; without ``segmentation``, the clip is one."""
        analysis = Analysis(recording)
        cuts = boundaries(analysis.cepstra) if self.segmentation else []
        spans = pairwise([0, *cuts, np.inf])
        yield np.array([analysis.summary(start, stop) for start, stop in spans], np.float32)


def mirex_features(signal: ArrayLike, rate: float) -> dict[str, float]:
    """Describe one unsegmented clip.

    Parameters
    ----------
    signal : array of shape (samples,) or (samples, channels)
        Audio at any level. Channels are averaged.
    rate : float
        Its sample rate in Hz. The analysis runs at 22,050 Hz.

    Returns
    -------
    dict
        A value for each of ``FEATURE_NAMES``, such as ``centroid_mean``; NaN where undefined.
    """
    if not isinstance(rate, Real) or not LOWEST_RATE <= rate < np.inf:
        raise TagbagError(f"rate must be a sample rate in Hz, {LOWEST_RATE} or more, not {rate!r}.")
    mono = _mono(signal)
    if rate != RATE:
        mono = soxr.resample(mono, float(rate), RATE)
    recording = Recording.from_array(mono if len(mono) else np.zeros(1), RATE)
    return dict(zip(FEATURE_NAMES, Analysis(recording).summary().tolist(), strict=True))


def _mono(signal: ArrayLike) -> np.ndarray:
    """Check the samples, and return their float32 mean over channels, scaled to within -1..1."""
    samples = np.asarray(signal)
    if samples.dtype.kind not in "fi":
        raise TagbagError(f"signal must hold floats or signed integers, not {samples.dtype}.")
    if samples.ndim not in (1, 2) or samples.size == 0:
        raise TagbagError(
            f"signal must have shape (samples,) or (samples, channels) and not be empty, "
            f"but has shape {samples.shape}."
        )
    channels = samples.reshape(len(samples), -1).T
    if len(channels) > MOST_CHANNELS:
        raise TagbagError(
            f"signal has {len(channels)} channels. Transpose it to (samples, channels)."
        )
    extremes = np.array([samples.min(), samples.max()], np.float64)
    if not np.isfinite(extremes).all():
        raise TagbagError("signal contains NaN or infinity.")
    peak = np.abs(extremes).max() or np.float64(1)
    mono = np.zeros(len(samples), np.float32)
    for channel in channels:
        mono += channel / peak
    return mono / len(channels)
