"""The store of named arrays: right or a miss, whatever happens to it."""

import os
import signal
import sqlite3
import subprocess
import sys
import time

import numpy as np
import pytest

from tagbag.errors import TagbagError
from tagbag.pipeline import cache as module
from tagbag.pipeline.cache import Cache

WRITER = """
import sys, numpy as np, pathlib
from tagbag.pipeline.cache import Cache
cache = Cache(pathlib.Path(sys.argv[1]), 10**8)
for n in range(int(sys.argv[2]), int(sys.argv[3])):
    cache.put({str(n): {"x": np.full(5000, n)}})
    print(n, flush=True)
"""


def entry(n, size=1000):
    return {"x": np.random.default_rng(n).random(size)}


def writer(folder, first, last):
    command = [sys.executable, "-c", WRITER, folder, str(first), str(last)]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def test_arrays_come_back_as_they_were(tmp_path):
    arrays = {
        "columns": np.asfortranarray(np.arange(6, dtype="f4").reshape(2, 3)),
        "none": np.empty((0, 4), "i2"),
        "text": np.array("é\n"),
        "missing": np.array([np.nan]),
    }
    cache = Cache(tmp_path / "new" / "folder", 10**6)
    cache.put({"key": arrays})
    found = cache.get(["other", "key"])
    assert list(found) == ["key"]
    for name, array in arrays.items():
        np.testing.assert_array_equal(found["key"][name], array, strict=True)


def test_the_limit_holds_and_small_results_outlast_large_frames(tmp_path):
    cache = Cache(tmp_path, 10**6)
    for n in range(60):
        cache.put({f"frames{n}": entry(n, 10_000), f"result{n}": entry(n, 20)})
        assert cache.size <= 1.01 * cache.limit
    assert len(cache.get(f"result{n}" for n in range(60))) == 60
    assert list(cache.get(["frames0", "frames59"])) == ["frames59"]


def test_what_was_used_lately_stays(tmp_path, monkeypatch):
    cache, clock = Cache(tmp_path, 10**6), iter(range(0, 10**9, 10**4))
    monkeypatch.setattr(module.time, "time", lambda: next(clock))
    for n in range(30):
        cache.put({str(n): entry(n, 10_000)})
        assert cache.get(["0"])
    assert not cache.get(["1"])


@pytest.mark.filterwarnings("ignore:The cache")
@pytest.mark.parametrize("seed", range(40))
def test_damage_gives_a_miss_and_heals(tmp_path, seed):
    cache, rng = Cache(tmp_path, 10**7), np.random.default_rng(seed)
    entries = {str(n): entry(n, 300) for n in range(12)}
    cache.put(entries)
    data = np.fromfile(cache.path, np.uint8)
    if seed % 4 == 0:
        data = data[: rng.integers(len(data)) if seed else 0]
    else:
        reach = (100, 4096, len(data))[seed % 4 - 1]  # the header, the schema, anything
        data[rng.integers(reach, size=30)] = rng.integers(256, size=30)
    data.tofile(cache.path)
    for _ in range(3):
        found = cache.get(entries)
        assert all(np.array_equal(found[key]["x"], entries[key]["x"]) for key in found)
        cache.put({key: entries[key] for key in entries if key not in found})
    assert len(cache.get(entries)) == 12


def test_an_unwritable_cache_warns_and_misses(tmp_path):
    (tmp_path / "file").write_text("mine")
    cache = Cache(tmp_path / "file" / "cache", 10**6)
    with pytest.warns(UserWarning, match="cannot be written"):
        cache.put({"a": entry(0)})
    assert cache.get(["a"]) == {}


def test_a_cache_that_is_held_is_waited_for_once(tmp_path, monkeypatch):
    cache = Cache(tmp_path, 10**6)
    cache.put({"a": entry(0)})
    monkeypatch.setattr(module, "WAIT_SECONDS", 0.01)
    holder = sqlite3.connect(cache.path)
    holder.execute("BEGIN EXCLUSIVE")
    assert cache.get(["a"]) == {}
    monkeypatch.setattr(module, "WAIT_SECONDS", 1e6)
    cache.put({"b": entry(1)})
    holder.close()
    assert list(cache.get("ab")) == ["a"]


def test_two_writers_and_a_kill(tmp_path):
    killed, other = writer(tmp_path, 1000, 3000), writer(tmp_path, 0, 100)
    done = [killed.stdout.readline().decode().strip() for _ in range(30)]
    time.sleep(0.003)
    os.kill(killed.pid, signal.SIGKILL)
    killed.communicate(), other.communicate()
    found = Cache(tmp_path, 10**8).get(map(str, range(3000)))
    assert {*done, *map(str, range(100))} <= set(found)
    assert all((arrays["x"] == int(key)).all() for key, arrays in found.items())


def test_clearing_leaves_other_files(tmp_path):
    (tmp_path / "thesis.sqlite").write_text("mine")
    cache = Cache(tmp_path, 10**6)
    cache.put({"a": entry(0)})
    cache.clear()
    assert (os.listdir(tmp_path), cache.size, cache.get("a")) == (["thesis.sqlite"], 0, {})


def test_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBAG_CACHE", str(tmp_path / "off"))
    monkeypatch.setenv("TAGBAG_CACHE_GB", "0")
    Cache.from_environment().put({"a": entry(0)})
    assert not os.listdir(tmp_path)
    for size in ("5G", "-1", "nan"):
        monkeypatch.setenv("TAGBAG_CACHE_GB", size)
        with pytest.raises(TagbagError, match="TAGBAG_CACHE_GB"):
            Cache.from_environment()
