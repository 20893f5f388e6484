import os
from pathlib import Path

import pytest

REAL_DATA = Path(os.environ.get("TAGBAG_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of real music and labels, which is not part of the repository."""
    if not REAL_DATA.is_dir():
        pytest.skip("no real data: set TAGBAG_DATA to its folder")
    return REAL_DATA
