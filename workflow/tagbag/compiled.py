"""The one way that kernels are compiled and cached.

Numba's own cache fails on a damaged file and without a writable folder, and it loads the whole
compiler before it looks for a kernel. Here a kernel is one file with a checksum. The file's name is
a hash of all that decides the machine code, so installs and processor types can share a folder.
"""

import fcntl
import hashlib
import os
import pickle
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, compiler, compiler_lock, serialize, sigutils
from numba.core.runtime import rtsys
from numba.extending import register_jitable
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

LONGEST_WAIT = 30  # seconds, for another process that compiles the same kernel

# Sums may be reordered, which lets loops vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def inner(function: Function) -> Function:
    """Mark a function that only kernels call, and that neither makes nor returns an array.

    With no entry from Python and no counting of references, it compiles sooner and runs faster.
    """
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile ``function`` on first use and keep the result on disk."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        dispatcher._cache = stored = _KernelCache(dispatcher)
        dispatcher.compile = stored.taking_turns(dispatcher.compile)
    return cast(Function, dispatcher)


def _folders() -> Iterator[Path]:
    """Yield the user's cache and, for a read-only home, a private temporary folder."""
    yield Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("tagbag"), "kernels")
    with suppress(OSError):
        spare = Path(tempfile.gettempdir(), f"tagbag-kernels-{os.getuid()}")
        spare.mkdir(0o700, exist_ok=True)
        # Kernels are code, so a folder that someone else could have written to is not used.
        if spare.lstat().st_uid == os.getuid() and not spare.lstat().st_mode & 0o022:
            yield spare


@cache
def _writable_folder() -> Path | None:
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


@cache
def _source_hash(module: str) -> str:
    """Hash a module, and the modules of its package whose functions it imports."""
    members, package = vars(sys.modules[module]), module.partition(".")[0]
    homes = {str(getattr(value, "__module__", "")) for value in members.values() if callable(value)}
    imported = sorted(home for home in homes - {module} if home.startswith(f"{package}."))
    source = Path(members["__file__"]).read_bytes() + "".join(map(_source_hash, imported)).encode()
    return hashlib.sha256(source).hexdigest()


class _KernelCache(caching.NullCache):
    """The files of one kernel, one for each signature."""

    def __init__(self, dispatcher: Any) -> None:
        self.function, self.context = dispatcher.py_func, dispatcher.targetctx

    def _name(self, signature: Any) -> str:
        module, name = self.function.__module__, self.function.__qualname__
        versions = numba.__version__, sys.implementation.cache_tag
        arguments = [str(kind) for kind in sigutils.normalize_signature(signature)[0]]
        key = _source_hash(module), versions, self.context.codegen().magic_tuple(), arguments
        return f"{module}.{name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"

    def _read(self, signature: Any) -> bytes | None:
        for folder in _folders():
            with suppress(OSError):
                stored = (folder / self._name(signature)).read_bytes()
                if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                    return stored[32:]
        return None

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if not (code := self._read(sig)):
            return None
        rtsys.initialize(target_context)
        return compiler.CompileResult._rebuild(target_context, *pickle.loads(code))

    def save_overload(self, sig: Any, cres: Any) -> None:
        """A reader of a half-written file finds its checksum wrong, so it is written in place."""
        if (folder := _writable_folder()) and not cres.library.has_dynamic_globals:
            code = serialize.dumps(cres._reduce())
            with suppress(OSError):
                (folder / self._name(sig)).write_bytes(hashlib.sha256(code).digest() + code)

    def taking_turns(self, compile_kernel: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """Of the processes that need a missing kernel, let one compile it and the rest load it."""

        def compile_once(signature: Any) -> Any:
            with compiler_lock.global_compiler_lock, ExitStack() as turn:
                if not self._read(signature) and (folder := _writable_folder()):
                    with suppress(OSError):  # some network file systems have no locks
                        turn.enter_context(_locked(folder / self._name(signature)))
                return compile_kernel(signature)

        return compile_once


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Hold a lock on a file, or go without if its holder seems to be stopped."""
    with open(path, "ab") as file:
        deadline = time.monotonic() + LONGEST_WAIT
        while time.monotonic() < deadline:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                time.sleep(0.05)
        yield
