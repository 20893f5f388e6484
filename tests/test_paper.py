"""config/paper.yaml, on replicas that a loopback server offers."""

import pandas as pd
import yaml

from replicas import paper_datasets, serve
from workflows import ROOT, Project, jobs_in

QUOTED = [0.2, 0.4, 0.6, 0.8, 1.0]


def paper(tmp_path, datasets):
    project = Project(tmp_path)
    project.config = yaml.safe_load((ROOT / "config/paper.yaml").read_text()) | {
        "datasets": datasets
    }
    return project


def reproduced(project):
    table = pd.read_csv(project.results / "tables/table1.csv")
    return table[(table.status != "published only") & (table.dataset != "majorminer-sordo")]


def test_the_replicas_give_three_panels_and_both_tables(tmp_path):
    with serve(tmp_path / "host") as server:
        project = paper(tmp_path, paper_datasets(tmp_path / "host", server.url))
        for experiment in project.config["experiments"]:  # the cells that the tables quote
            experiment |= {"K": [10 if experiment["name"] == "cal10k" else 15], "q": QUOTED}
        majorminer = project.config["experiments"][1]
        majorminer |= {"K": [5, 15], "q": [0.3, *QUOTED]}
        project.run()
        assert project.run() == {"download": 1}  # uspop2002 is looked for again
    assert "Not run" not in project.output
    assert (project.results / "figures/figure2.svg").read_text().count('<g id="axes_') == 3
    table = reproduced(project)  # with so few tags, the F-score of the best ten says nothing
    assert table.reproduced.between(0, 1).equals(table.metric != "f_score")
    table1 = (project.results / "tables/table1.md").read_text()
    assert "learned on fma_small, standing in for uspop2002" in table1.replace("\\", "")
    table2 = (project.results / "tables/table2.md").read_text()
    assert table2.count("not run") == table2.count("intra not run") == 5  # the public crawl's


def test_dead_sources_give_not_run_rows_and_are_tried_again(tmp_path, monkeypatch):
    (tmp_path / "host").mkdir()
    with serve(tmp_path / "host") as server:
        monkeypatch.setenv("TAGBAG_MIRROR", server.url)
        project = paper(tmp_path, {})
        assert "train" not in project.run()
        assert "Not run: cal500" in project.output
        assert "resources/downloads/cal500" in project.output
        assert project.scores().empty
        assert reproduced(project).reproduced.isna().all()
        assert "not run" in (project.results / "tables/table1.md").read_text()

        asked = len(server.requests)
        status, output = project.attempt()
    assert status == 0
    assert jobs_in(output)["download"] == 4
    assert len(server.requests) == 2 * asked
