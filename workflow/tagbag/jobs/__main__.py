"""Run one job file.

Rules call this script by its path, so that an environment needs only the libraries and every job
runs the code that was hashed.
"""

import sys
from importlib import import_module, util
from pathlib import Path

if __name__ == "__main__":
    spec = util.spec_from_file_location("tagbag", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules["tagbag"] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["tagbag"])
    try:
        import_module("tagbag.jobs.job").Job.read(sys.argv[1]).run()
        Path(sys.argv[1]).with_name("finished").touch()
    except (sys.modules["tagbag"].TagbagError, OSError) as error:
        sys.exit(f"tagbag: {error}")
