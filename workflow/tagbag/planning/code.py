"""Hashes of the code that a job really imports."""

import ast
import hashlib
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from sys import path as search_path

from tagbag.errors import TagbagError
from tagbag.locations import PACKAGE

# Neither decides a result: one only words messages, the other only names modules.
_IRRELEVANT = {"tagbag", "tagbag.errors", "tagbag.kinds"}


@cache
def _file(module: str) -> Path | None:
    base = PACKAGE.joinpath(*module.split(".")[1:])
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """Return a module's source with the data files it names, and the modules that it imports."""
    path = _file(module)
    assert path, module
    source, imported = path.read_bytes(), []
    pending: list[ast.AST] = list(ast.parse(source).body)
    for node in pending:
        if isinstance(node, ast.ImportFrom):
            imported += [f"{node.module}", *(f"{node.module}.{name.name}" for name in node.names)]
        elif isinstance(node, ast.Import):
            imported += [name.name for name in node.names]
        elif isinstance(block := getattr(node, "body", None), list):
            pending += block + getattr(node, "orelse", []) + getattr(node, "handlers", [])
    for other in sorted(path.parent.iterdir()):
        if other.is_file() and other.suffix != ".py" and other.name.encode() in source:
            source += other.read_bytes()
    return source, [name for name in imported if name.startswith("tagbag.") and _file(name)]


@cache
def code_hash(*modules: str) -> str:
    found, pending = set(_IRRELEVANT), list(modules)
    while pending:
        if (module := pending.pop()) not in found:
            found.add(module)
            pending += _read(module)[1]
    sources = (_read(module)[0] for module in sorted(found - _IRRELEVANT))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


def plugin_hash(function: str) -> str:
    """Hash the file of a user's ``module:function`` without running it."""
    folders: list[str] = [*search_path, str(Path.cwd())]
    origin = None
    for name in function.partition(":")[0].split("."):
        if not (spec := PathFinder.find_spec(name, folders)):
            raise TagbagError(
                f"Cannot find the module of the extractor {function}. "
                "Put it in the working directory, or on PYTHONPATH."
            )
        folders, origin = list(spec.submodule_search_locations or []), spec.origin
    return hashlib.sha256(Path(origin).read_bytes() if origin else b"").hexdigest()[:16]
