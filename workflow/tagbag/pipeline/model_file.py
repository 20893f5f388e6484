"""The model file: a NumPy ``.npz`` archive of plain arrays, one of which is a JSON header."""

import json
import math
import zlib
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy

from tagbag import __version__
from tagbag.atomic import replacing
from tagbag.errors import TagbagError
from tagbag.pipeline.model_arrays import Arrays, check_arrays
from tagbag.pipeline.model_header import Header, read_header

FORMAT, VERSION = "tagbag-model", 2
MOST_HEADER_BYTES = 8 << 20  # 1,000 bags and 10,000 tags take 1 MB
MOST_GROWTH = 8  # unpacked size over the file's; tagbag packs nothing, and zip gains under 3


@dataclass(frozen=True)
class Contents:
    header: Header
    codebooks: list[Arrays]  # per part; empty for one without audio words
    bags: list[Arrays]


def write_model(path: str | Path, contents: Contents) -> None:
    """Replace ``path`` with the model, unless `read_model` would refuse it."""
    sections = {"codebooks": contents.codebooks, "bags": contents.bags}
    check_arrays(contents.header, **sections)
    arrays = {
        f"{section}/{index}/{name}": array
        for section, items in sections.items()
        for index, item in enumerate(items)
        for name, array in item.items()
    }
    header = {"format": FORMAT, "version": VERSION, "written_by": __version__}
    names = {section: [list(item) for item in items] for section, items in sections.items()}
    model = contents.header.model_dump(mode="json")
    text = json.dumps(header | {"model": model, "arrays": names})
    with replacing(path) as scratch, open(scratch, "wb") as file:
        np.savez(file, allow_pickle=False, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def _read_array(archive: ZipFile, name: str, most_bytes: float = math.inf) -> np.ndarray:
    """NumPy's loader would allocate whatever shape the member claims to have."""
    member = archive.getinfo(f"{name}.npy")
    # Only these two methods unpack no more than is asked for.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or member.file_size > most_bytes:
        raise BadZipFile
    with archive.open(member) as file:
        if npy.read_magic(file) != (1, 0):
            raise BadZipFile
        shape, _, dtype = npy.read_array_header_1_0(file)
        if math.prod(shape) * dtype.itemsize != member.file_size - file.tell():
            raise BadZipFile
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)


def _read_contents(archive: ZipFile, stored: dict[str, Any], size: int) -> Contents:
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MOST_GROWTH * size + MOST_HEADER_BYTES:
        raise TagbagError(f"its {size / 1e6:.1f} MB would unpack to {unpacked / 1e6:,.0f} MB")
    header = read_header(stored["model"], stored["version"])
    codebooks, bags = (
        [
            {name: _read_array(archive, f"{section}/{index}/{name}") for name in sorted(set(names))}
            for index, names in enumerate(stored["arrays"][section])
        ]
        for section in ("codebooks", "bags")
    )
    check_arrays(header, codebooks, bags)
    return Contents(header, codebooks, bags)


def read_model(path: str | Path) -> Contents:
    """Read a model of any format and check it whole, running none of the code that it names."""
    if not Path(path).is_file():
        raise TagbagError(f"There is no model file {path}. Make one with `tagbag train`.")
    cause = ""
    with open(path, "rb") as file:
        try:
            archive = ZipFile(file)
            stored = json.loads(_read_array(archive, "header", MOST_HEADER_BYTES).tobytes())
            version = stored["version"] if stored["format"] == FORMAT else 0
            if version in range(1, VERSION + 1):
                return _read_contents(archive, stored, Path(path).stat().st_size)
            newer = version > VERSION
        except TagbagError as error:
            newer, cause = False, f" ({str(error).rstrip('.')})"
        except (
            *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TokenError, SyntaxError),
            *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
        ):
            newer = False
    if newer:
        raise TagbagError(
            f"{path} has model format {version}, and this tagbag reads up to {VERSION}. "
            "Upgrade tagbag."
        )
    raise TagbagError(
        f"{path} is not a tagbag model, or is damaged{cause}. Copy it again, or train a new one."
    )
