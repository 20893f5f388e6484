"""The one way that kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from numba.extending import register_jitable
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, which lets loops vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


@cache
def cache_folder() -> str:
    """Return a folder for this processor type alone.

    Nodes of different types that share a home folder then never write the same cache index.
    The vector operations are compiled into other files' kernels, so they count too.
    """
    processor = binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    processor += (Path(__file__).parent / "words" / "lanes.py").read_text(encoding="utf-8")
    root = getattr(numba.config, "CACHE_DIR", "") or user_cache_dir("tagbag")
    return str(Path(root, hashlib.sha256(processor.encode()).hexdigest()[:12]))


def inner(function: Function) -> Function:
    """Mark a function that only kernels call. It compiles sooner, with no entry from Python."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile ``function`` on first use and keep the result on disk.

    Numba checks only the kernel's own file for edits, so a kernel calls only kernels of its file.
    """
    settings = vars(numba.config)
    folder, users_folder = cache_folder(), settings["CACHE_DIR"]
    settings["CACHE_DIR"] = folder
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        settings["CACHE_DIR"] = users_folder
