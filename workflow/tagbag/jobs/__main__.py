"""Run one job file.

Rules call this script by its path, so that an environment needs only the libraries and every job
runs the code that was hashed.
"""

import gc
import json
import os
import resource
import sys
from importlib import import_module, util
from pathlib import Path

if __name__ == "__main__":
    # Short jobs would spend much of their time collecting and tearing down the libraries' objects.
    gc.set_threshold(50_000)
    spec = util.spec_from_file_location("tagbag", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules["tagbag"] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["tagbag"])
    try:
        import_module("tagbag.jobs.job").Job.read(sys.argv[1]).run()
        used = resource.getrusage(resource.RUSAGE_SELF)
        peak = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        usage = {"cpu_seconds": round(used.ru_utime + used.ru_stime, 2), "peak_mb": round(peak)}
        Path(sys.argv[1]).with_name("finished").write_text(json.dumps(usage))
    except (sys.modules["tagbag"].TagbagError, OSError) as error:
        sys.exit(f"tagbag: {error}")
    sys.stdout.flush()
    os._exit(0)
