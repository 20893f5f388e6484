"""Run one job: ``__main__.py NAME``, with the arguments of its ``run`` on standard input.

Rules call this script by its path, so that an environment needs only the libraries and every job
runs the code that was hashed. The arguments are ``--name value...``, each ended by a NUL: a large
sweep has more files than a command line holds.
"""

import gc
import inspect
import json
import os
import resource
import sys
from importlib import import_module, util
from pathlib import Path
from typing import Any, get_args, get_origin


def _value(words: list[str], annotation: Any) -> Any:
    if get_origin(annotation) is list:
        return [_value([word], get_args(annotation)[0]) for word in words]
    (word,) = words
    if hasattr(annotation, "model_validate_json"):
        return annotation.model_validate_json(word)
    return annotation(word) if annotation in (str, int, float, Path) else json.loads(word)


def run_job(name: str, words_given: list[str]) -> None:
    """Call the job, and then write its record."""
    function = import_module(f"tagbag.jobs.{name}").run
    parameters = inspect.signature(function).parameters
    options = {f"--{key}" for key in (*parameters, "inputs", "outputs", "record")}
    given: dict[str, list[str]] = {}
    for word in words_given:
        if word in options:
            words = given[word[2:]] = []
        else:
            words.append(word)
    arguments = {key: _value(given[key], each.annotation) for key, each in parameters.items()}
    function(**arguments)

    used = resource.getrusage(resource.RUSAGE_SELF)
    files = {*given["inputs"], *given["outputs"]}
    record = {
        "rule": name,
        "settings": {
            key: json.loads(json.dumps(value, default=lambda it: it.model_dump(mode="json")))
            for key, value in arguments.items()
            if given[key] and given[key][0] not in files and not isinstance(value, Path)
        },
        "inputs": given["inputs"],
        "outputs": given["outputs"],
        "cpu_seconds": round(used.ru_utime + used.ru_stime, 2),
        "peak_mb": round(used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)),
    }
    import_module("tagbag.atomic").write_json(given["record"][0], record)


if __name__ == "__main__":
    # Short jobs would spend much of their time collecting and tearing down the libraries' objects.
    gc.disable()
    spec = util.spec_from_file_location("tagbag", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules["tagbag"] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["tagbag"])
    status = 0
    try:
        import_module(f"tagbag.jobs.{sys.argv[1]}")
        gc.freeze()
        gc.set_threshold(50_000)
        gc.enable()
        run_job(sys.argv[1], os.fsdecode(sys.stdin.buffer.read()).split("\0")[:-1])
    except (sys.modules["tagbag"].TagbagError, OSError) as error:
        print(f"tagbag: {error}", file=sys.stderr)
        status = 1
    sys.stdout.flush()
    os._exit(status)
