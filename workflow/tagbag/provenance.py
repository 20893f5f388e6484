"""What code and which libraries decide a result, found from the imports without running them."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from importlib.util import resolve_name
from pathlib import Path

from tagbag.errors import TagbagError
from tagbag.locations import PACKAGE

# None decides a result: they word messages, or name modules.
_IRRELEVANT = {"tagbag", "tagbag.errors", "tagbag.kinds", "tagbag.settings.messages"}
# The libraries that decide numbers or pictures, by the name under which they are imported.
LIBRARIES = {
    **{name: name for name in ("av", "matplotlib", "numba", "numpy", "scipy", "soundfile")},
    **{name: name for name in ("soxr", "torch", "transformers")},
    "liblinear": "liblinear-official",
    "sklearn": "scikit-learn",
    "spams": "spams-bin",
}


def _imports(source: bytes, package: str) -> list[str]:
    """Return all that may be a module among the names that ``source`` imports, in functions too."""
    imported: list[str] = []
    pending: list[ast.AST] = list(ast.parse(source).body)
    for node in pending:
        if isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = resolve_name("." * node.level + (node.module or ""), package)
                imported += [base, *(f"{base}.{name.name}" for name in node.names)]
        elif isinstance(node, ast.Import):
            imported += [name.name for name in node.names]
        else:
            for field in ("body", "orelse", "handlers", "finalbody", "cases"):
                pending += block if isinstance(block := getattr(node, field, None), list) else []
    return imported


Source = tuple[bytes, list[str]]  # a module's text, and what it imports


def _reach(modules: Iterable[str], read: Callable[[str], Source | None]) -> tuple[str, set[str]]:
    """Hash the modules and all that they import. Also return the packages that are not read."""
    sources: dict[str, Source | None] = {}
    pending = list(modules)
    while pending:
        if (module := pending.pop()) not in sources:
            sources[module] = source = read(module)
            pending += source[1] if source else []
    texts = (source[0] for _, source in sorted(sources.items()) if source)
    others = {module.partition(".")[0] for module, source in sources.items() if not source}
    return hashlib.sha256(b"".join(texts)).hexdigest()[:12], others


@cache
def _our_source(module: str) -> Source | None:
    """Read one of tagbag's modules, with the data files beside it that it names."""
    if not module.startswith("tagbag.") or module in _IRRELEVANT:
        return None
    base = PACKAGE.joinpath(*module.split(".")[1:])
    for path in filter(Path.is_file, (base.with_suffix(".py"), base / "__init__.py")):
        text = path.read_bytes()
        named = [other for other in _data_files(path.parent) if other.name.encode() in text]
        return b"".join([text, *map(Path.read_bytes, named)]), _imports(text, "")
    return None


@cache
def _data_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix != ".py" and path.is_file())


@cache
def code_of(*modules: str) -> tuple[str, tuple[str, ...]]:
    """Return the hash of tagbag's code that ``modules`` run, and the libraries that it uses."""
    code, others = _reach(modules, _our_source)
    return code, tuple(sorted(LIBRARIES[name] for name in others if name in LIBRARIES))


@cache
def installed(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return "not installed"


def made_by(*modules: str) -> dict[str, str]:
    """Return the ``code`` hash of ``modules``, and the installed version of each library."""
    code, libraries = code_of(*modules)
    return {"code": code, **{library: installed(library) for library in libraries}}


def _find(module: str) -> Path | None:
    """Return where a user's module is, without running it or its packages."""
    folders, found = [*sys.path, str(Path.cwd())], None
    for name in module.split("."):
        if not (spec := PathFinder.find_spec(name, folders)):
            return None
        folders = list(spec.submodule_search_locations or [])
        found = Path(spec.origin or folders[0])
    return found


def _users_source(module: str) -> Source | None:
    path = _find(module)
    places = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    if not path or module.partition(".")[0] == "tagbag" or "site-packages" in path.parts:
        return None
    if not path.is_file() or any(map(path.is_relative_to, places)):
        return None
    parent, text = module.rpartition(".")[0], path.read_bytes()
    imported = [parent] if parent else []
    if path.suffix == ".py":
        with suppress(SyntaxError):  # importing it will say where
            imported += _imports(text, module if path.stem == "__init__" else parent)
    return text, imported


def outside_code(name: str) -> str:
    """Hash a user's ``module:name`` with the user's other modules that it imports.

    An installed package that is named itself counts by its version.
    """
    module = name.partition(":")[0]
    if not _find(module):
        raise TagbagError(
            f"Cannot find the module of {name}. Put it in the working directory, or on PYTHONPATH."
        )
    if _users_source(module):
        return _reach([module], _users_source)[0]
    package = module.partition(".")[0]
    if package in LIBRARIES:
        return installed(LIBRARIES[package])
    return " ".join(map(installed, packages_distributions().get(package, [])))


def load_outside(name: str) -> object:
    """Import a user's ``module:name``, which may be in the working directory."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    module, _, attribute = name.partition(":")
    try:
        return getattr(__import__(module, fromlist=[attribute]), attribute)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise TagbagError(f"Cannot load {name}: {error}.") from error
