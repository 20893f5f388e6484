"""The model file: a NumPy ``.npz`` archive of plain arrays, one of which is a JSON header."""

import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from tagbag import __version__
from tagbag.atomic import replacing
from tagbag.errors import TagbagError

FORMAT, VERSION = "tagbag-model", 1

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Header:
    recipe: str
    tags: list[str]
    priors: list[float]  # each tag's share of the training clips
    parts: list[dict[str, Any]]  # extractor, pooling, and words where there is a codebook
    classifier: str
    combine: str
    bagging: dict[str, Any]


@dataclass(frozen=True)
class Contents:
    header: Header
    codebooks: list[Arrays]  # per part; empty for one without audio words
    bags: list[Arrays]


def write_model(path: str | Path, contents: Contents) -> None:
    sections = {"codebooks": contents.codebooks, "bags": contents.bags}
    arrays = {
        f"{section}/{index}/{name}": array
        for section, items in sections.items()
        for index, item in enumerate(items)
        for name, array in item.items()
    }
    header = {"format": FORMAT, "version": VERSION, "written_by": __version__}
    names = {section: [list(item) for item in items] for section, items in sections.items()}
    text = json.dumps(header | {"model": asdict(contents.header), "arrays": names})
    with replacing(path) as scratch, open(scratch, "wb") as file:
        np.savez(file, allow_pickle=False, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def read_model(path: str | Path) -> Contents:
    if not Path(path).is_file():
        raise TagbagError(f"There is no model file {path}. Make one with `tagbag train`.")
    with open(path, "rb") as file:
        try:
            archive = np.load(file, allow_pickle=False)
            header = json.loads(archive["header"].tobytes())
            if header["format"] == FORMAT and header["version"] > VERSION:
                raise TagbagError(
                    f"{path} has model format {header['version']}, and this tagbag reads up to "
                    f"{VERSION}. Upgrade tagbag."
                )
            sections = {
                section: [
                    {name: archive[f"{section}/{index}/{name}"] for name in names}
                    for index, names in enumerate(items)
                ]
                for section, items in header["arrays"].items()
            }
            return Contents(Header(**header["model"]), **sections)
        except TagbagError:
            raise
        except (
            *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
            *(LookupError, TypeError, ValueError),
        ) as error:
            raise TagbagError(
                f"{path} is not a tagbag model, or is damaged. Copy it again, or train a new one."
            ) from error
