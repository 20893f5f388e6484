"""The model file: a NumPy ``.npz`` archive of plain arrays, one of which is a JSON header."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self
from zipfile import BadZipFile

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny

from tagbag import __version__
from tagbag.atomic import replacing
from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.base import Classifier
from tagbag.errors import TagbagError
from tagbag.features.base import Features
from tagbag.kinds import read_kind
from tagbag.settings.base import Pooling, Settings
from tagbag.settings.words import Words

FORMAT, VERSION = "tagbag-model", 2

Arrays = dict[str, np.ndarray]


def _by_kind(role: str) -> BeforeValidator:
    return BeforeValidator(lambda it: read_kind(role, it) if isinstance(it, dict) else it)


class SavedPart(Settings):
    features: Annotated[SerializeAsAny[Features], _by_kind("features")]
    pooling: Pooling
    words: Words | None
    fingerprint: str | None  # of the features' outside code or weights; format 1 has none

    @classmethod
    def of(cls, features: Features, pooling: str, words: Words | None) -> Self:
        saved = {"features": features.portable(), "fingerprint": features.fingerprint()}
        return cls.model_validate(saved | {"pooling": pooling, "words": words})


class Header(Settings):
    recipe: str
    tags: list[str]
    priors: list[float]  # each tag's share of the training clips
    parts: list[SavedPart]
    classifier: Annotated[SerializeAsAny[Classifier], _by_kind("classifier")]
    bagging: Bagging
    seed: int


def _from_format_1(model: dict[str, Any]) -> dict[str, Any]:
    parts, seed = [], 0
    for part in model["parts"]:
        features, words = dict(part["extractor"]), part["words"]
        kind = features.pop("function", features["kind"])
        features["kind"] = "spectrum" if kind == "audio-words" else kind
        if words:
            seed, words = words["seed"], {key: words[key] for key in Words.model_fields}
        parts.append(
            {"features": features, "pooling": part["pooling"], "words": words, "fingerprint": None}
        )
    combine = {"combine": model["combine"]} if model["classifier"] == "ensemble" else {}
    kept = {key: model[key] for key in ("recipe", "tags", "priors", "bagging")}
    classifier = {"kind": model["classifier"], **combine}
    return kept | {"parts": parts, "classifier": classifier, "seed": seed}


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
    model = contents.header.model_dump(mode="json")
    text = json.dumps(header | {"model": model, "arrays": names})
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
            model = _from_format_1(header["model"]) if header["version"] == 1 else header["model"]
            return Contents(Header.model_validate(model), **sections)
        except TagbagError:
            raise
        except (
            *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
            *(LookupError, TypeError, ValueError),
        ) as error:
            raise TagbagError(
                f"{path} is not a tagbag model, or is damaged. Copy it again, or train a new one."
            ) from error
