"""Where the two networks' weights come from, and where they are kept."""

import os
import zipfile
from pathlib import Path

from platformdirs import user_cache_path

from tagbag.atomic import replacing
from tagbag.errors import TagbagError

SOURCE = (
    "https://raw.githubusercontent.com/jordipons/musicnn/516acb2a0ff5ef73f64547898e018e793152c506"
)
CHECKSUMS = {
    "msd": "8579734ee6388f799ed0def4bbd0d1fdcbeaf213ef2a9dc860917bd76a303de6",
    "mtt": "041f3935e981a65cea739842d30c188d3a7d2adf4410955c8668eb3de4a5acab",
}


def _name(model: str) -> str:
    return f"{model.upper()}_musicnn/.data-00000-of-00001"


def location(model: str) -> Path:
    """Return where the weights of ``msd`` or ``mtt`` belong, whether or not they are there."""
    folder = os.environ.get("TAGBAG_MODELS") or user_cache_path("tagbag") / "models"
    return Path(folder).expanduser() / _name(model)


def obtain(model: str) -> Path:
    """Return the checked file of weights, which is downloaded if it is absent."""
    from tagbag.download.fetch import Unreachable, fetch_once

    place = f"musicnn/{_name(model)}"
    url = f"{SOURCE}/{place}"
    try:
        return fetch_once(url, location(model), CHECKSUMS[model], mirrored_as=place)
    except Unreachable as error:
        raise TagbagError(
            f"{error}\nIt holds musicnn's weights, and is published at {url} and in the wheel "
            "that `pip download --no-deps musicnn==0.1.0` gives. TAGBAG_MODELS can name another "
            f"folder that holds {_name(model)}."
        ) from error


def unpack(wheel: str | Path) -> None:
    """Copy the absent weights out of the wheel of musicnn 0.1.0, none of whose code is run."""
    with zipfile.ZipFile(wheel) as archive:
        for model in CHECKSUMS:
            if not location(model).exists():
                with replacing(location(model)) as scratch:
                    scratch.write_bytes(archive.read(f"musicnn/{_name(model)}"))
            print(obtain(model))
