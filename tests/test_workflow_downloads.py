"""What a run does when a download goes wrong, or a downloaded file is replaced."""

import resource

import pytest

import replicas
from workflows import SMALL_WORDS, Project

ARCHIVE = "MER_audio_taffc_dataset.zip"


@pytest.fixture
def server(tmp_path):
    with replicas.serve(tmp_path / "host") as server:
        yield server


def test_a_wrong_checksum_stops_a_corpus_list_but_a_dead_link_does_not(tmp_path, server, music):
    corpus = {"features.corpus": ["uspop2002", "cal500", "4q", "gtzan"]}
    project = Project(tmp_path, music, set=SMALL_WORDS | corpus)
    project.config["datasets"] |= {
        "cal500": {"mirror": server.url},
        "4q": replicas.build("4q", server.root, server.url) | {"checksums": {ARCHIVE: "0" * 64}},
        "gtzan": {"mirror": server.url},
    }
    status, output = project.attempt("--keep-going", "results/scores.csv")
    assert status != 0 and "expected checksum" in output and "Traceback" not in output
    assert server.requests == ["CAL500_noAudioFeatures.tar.gz", ARCHIVE]


def test_a_full_disk_stops_the_run(tmp_path, server):
    project = Project(tmp_path, dataset="4q")
    project.config["datasets"] = {"4q": replicas.build("4q", server.root, server.url)}
    limit = (server.root / "4q" / ARCHIVE).stat().st_size // 2
    status, output = project.attempt(
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert status != 0 and "free space" in output and "Not run" not in output


def test_a_replaced_download_is_read_again_and_a_deleted_archive_is_not(tmp_path, server):
    project, target = (
        Project(tmp_path, dataset="cal10k", set={}),
        "results/store/sources/cal10k/source.json",
    )
    entry = replicas.build("cal10k", server.root, server.url)
    project.config["datasets"] = {"cal10k": entry | {"checksums": {}}}
    assert project.run(target) == {"download": 1}
    folder = project.folder / "resources" / "downloads" / "cal10k"
    (folder / "cal10kHDF5.tar.gz").unlink()
    assert not project.run(target)
    with open(folder / "songList.tab", "a") as songs:
        songs.write("99\tBand\tSong\tBand - Song\n")
    (folder / "songList.tab.sha256").unlink()
    assert project.run(target) == {"download": 1}
    assert "1 of 41 songs" in (project.folder / target).read_text()
    assert len(server.requests) == 4
