import os
from pathlib import Path

import pytest

from hub_cache import HubCache
from tagbag.dataset.synthetic import synthesise
from tagbag.features.musicnn.weights import location

REAL_DATA = Path(os.environ.get("TAGBAG_DATA", Path(__file__).parents[2] / "shared" / "data"))


# No test may reach a data set's real host: this port on loopback refuses every connection.
os.environ["TAGBAG_MIRROR"] = "http://127.0.0.1:9"


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keep the tests out of the user's cache of features."""
    os.environ["TAGBAG_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def music(tmp_path_factory):
    """A small synthetic collection, ``audio/`` and ``tags.csv``, that tests must not change."""
    folder = tmp_path_factory.mktemp("music")
    synthesise(folder, clips=36, seed=1)
    return folder


@pytest.fixture(scope="session")
def real_data():
    """The folder of real music and labels, which is not part of the repository."""
    if not REAL_DATA.is_dir():
        pytest.skip("no real data: set TAGBAG_DATA to its folder")
    return REAL_DATA


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keep the tests out of the user's cache of features."""
    os.environ["TAGBAG_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def musicnn_weights():
    """The folder of musicnn's weights, which are not part of the repository."""
    if not (location("msd").is_file() and location("mtt").is_file()):
        pytest.skip("no weights for musicnn: run `make models`")
    return location("msd").parents[1]


@pytest.fixture
def hub(tmp_path_factory, monkeypatch):
    root = tmp_path_factory.mktemp("hub")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(root))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return HubCache(root)
