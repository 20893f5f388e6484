"""A user's extractor: ``function(signal, rate, **options)`` returns (instances, dims)."""

import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from tagbag.audio.recording import Recording
from tagbag.errors import TagbagError


def rate(settings: dict[str, Any]) -> int:
    return settings["rate"]


def extract(recording: Recording, settings: dict[str, Any]) -> Iterator[np.ndarray]:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    module, _, name = settings["function"].partition(":")
    try:
        function = getattr(import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise TagbagError(f"Cannot load the extractor {settings['function']}: {error}.") from error
    signal = recording.read(0, recording.length)
    instances = np.atleast_2d(np.asarray(function(signal, recording.rate, **settings["options"])))
    if instances.ndim != 2 or not instances.size:
        raise TagbagError(
            f"{settings['function']} must return instances x dims, not shape {instances.shape}."
        )
    yield np.where(np.isfinite(instances), instances, np.nan).astype(np.float32)
