import html
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from tagbag.reporting.summary import read_summaries
from tagbag.reporting.typeset import latex_text, markdown_text, number

from made_up_cells import AWKWARD, FORMATS, collect, gathered, publish, rows, run, tables
from tagbag.reporting.curves import figure2
from tagbag.reporting.drawing import house_style
from tagbag.reporting.rule_graph import depths, draw_pipeline, simplify

STAND_IN = "Another corpus: " + " ".join(AWKWARD)
TABLES = ("table1", "table2", "claims", "systems")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("with space")


@pytest.fixture(scope="module")
def experiments(root):
    described = {
        "cal500": {"builtin": True, "bagging": ("intra", "inter"), "K": (1, 15), "q": (0.2, 0.6)}
        | {"stand_ins": [STAND_IN]},
        "cal10k": {"builtin": True, "not_run": "No audio in <here>."},
        "majorminer-sordo": {"builtin": True, "bagging": ["inter"], "K": [15]},
        "demo": {"synthetic": True, "bagging": ["intra"], "sweep": {"classifier.C": [1, "auto"]}},
        "majorminer": {},
    }
    return {name: collect(root, name, **settings) for name, settings in described.items()}


@pytest.fixture(scope="module")
def results(root, experiments):
    publish(root, list(experiments.values()))
    return root


def texts(svg):
    return [node.text for node in ElementTree.parse(svg).iterfind(".//{*}text")]


def panels(*outputs):
    with house_style():
        return figure2(read_summaries(each["summary"] for each in outputs)).axes


def test_table1_puts_our_score_beside_the_published_one(results, experiments):
    wanted = {"method": "intra-song, K = 15, q = 0.6", "metric": "rauc", "published_on": "CAL500"}
    (row,) = rows(results / "tables/table1.csv", **wanted)
    (ours,) = rows(
        experiments["cal500"]["intervals"], bagging="intra", K="15", q="0.6", metric="rauc"
    )
    assert (row["published"], row["reproduced"], row["low"]) == ("0.74", ours["mean"], ours["low"])
    assert STAND_IN in row["note"]
    assert number(float(ours["mean"])) in (results / "tables/table1.md").read_text()


@pytest.mark.parametrize(("table", "ours"), [("table1", "reproduced"), ("table2", "inter")])
def test_no_other_data_goes_under_a_name_of_the_paper(results, table, ours):
    path = results / f"tables/{table}.csv"
    for name in ("MajorMiner", "CAL10k"):
        assert {row[ours] for row in rows(path, data=name)} == {""}
        assert rows(path, data=name, status="not run")
    beside = [row for row in rows(path, published_on="MajorMiner") if row[ours]]
    assert {row["dataset"] for row in beside} == {"majorminer-sordo"}
    assert "No audio" in rows(path, data="CAL10k")[0]["note"]


def test_table2_has_both_baggings_and_their_difference(results):
    (row,) = rows(results / "tables/table2.csv", dataset="cal500", q="0.2", metric="rauc")
    assert (row["published_inter"], row["published_intra"]) == ("0.712", "0.739")
    assert float(row["difference"]) == pytest.approx(float(row["intra"]) - float(row["inter"]))
    assert rows(results / "tables/table2.csv", dataset="cal500", q="0.4", status="not run")


def test_another_system_or_cell_fills_no_published_row(tmp_path):
    other = collect(tmp_path, "b", dataset="cal500", builtin=True, recipe="mirex2009")
    elsewhere = collect(tmp_path, "cal10k", builtin=True, bagging=["intra"], K=[3], q=[0.8])
    outputs = tables(tmp_path, [other, elsewhere])
    assert not rows(outputs["table1_csv"], data="CAL500", status="run")
    assert rows(outputs["table1_csv"], experiment="b", status="run")
    (row,) = rows(outputs["table2_csv"], data="CAL10k", K="3", metric="rauc")
    assert row["intra"] and not row["published_intra"]


def test_synthetic_data_is_called_so_everywhere(results):
    figures = [results / "figures/figure2.svg", *results.glob("experiments/demo/figures/*.svg")]
    for path in [*figures, *results.glob("tables/*"), results / "report.html"]:
        assert "demo (synthetic)" in path.read_text(), path


def test_each_experiment_gets_the_figures_that_apply(results):
    expected = {
        "cal500": ["per_tag_gain"],
        "demo": ["per_tag_gain", "sweep_classifier.C", "mean_ranks"],
        "cal10k": [],
        "majorminer": [],
    }
    for name, stems in expected.items():
        found = {path.name for path in (results / "experiments" / name / "figures").iterdir()}
        assert found == {f"{stem}.{suffix}" for stem in stems for suffix in FORMATS}


def test_figure2_draws_the_stored_scores(experiments):
    curves, missing, swept = panels(*experiments.values())
    dashed, _, last = curves.lines
    stored = experiments["cal500"]["intervals"]
    line = rows(stored, bagging="intra", K="15", metric="rauc")
    assert last.get_xydata().tolist() == [[float(r["q"]), float(r["mean"])] for r in line]
    assert dashed.get_linestyle() == "--" and len(curves.collections) == 2
    assert dashed.get_ydata()[0] == float(rows(stored, bagging="none", metric="rauc")[0]["mean"])
    assert "No audio" in missing.texts[0].get_text()
    assert "classifier.C" in swept.get_title()


def test_figure2_without_intra_song_bagging(experiments):
    inter, alone = panels(experiments["majorminer-sordo"], experiments["majorminer"])
    assert "inter-song" in inter.get_xlabel()
    assert [label.get_text() for label in alone.get_yticklabels()] == ["non-bagging"]


def test_figures_are_the_same_bytes_every_time(results, experiments, tmp_path):
    again = {kind: tmp_path / f"figure2.{kind}" for kind in FORMATS}
    run("figure2", inputs=gathered(list(experiments.values())), outputs=again)
    for path in again.values():
        assert path.read_bytes() == (results / "figures" / path.name).read_bytes()


def test_tags_stay_text_in_figures(results):
    assert set(AWKWARD) <= set(texts(results / "experiments/cal500/figures/per_tag_gain.svg"))


def test_the_report_stands_alone_and_starts_with_the_verdicts(results):
    page = (results / "report.html").read_text()
    assert re.search("<h2[^>]*>(.*?)</h2>", page)[1] == "Verdicts"
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))
    assert page.count("<img") == 2 + len(list(results.glob("experiments/*/figures/*.svg")))
    assert not re.search("<script|<b>|<here>", page)
    for text in [*AWKWARD, STAND_IN, "<b>.mp3", "kazoo", "0.316", "2.4.6"]:
        assert text in html.unescape(page)


def test_markdown_and_latex_escapes():
    assert markdown_text("a|b <i> $x$\n[c](d) R&B") == r"a\|b &lt;i&gt; \$x\$ [c]\(d) R&amp;B"
    assert latex_text("50%&$x$ <a--b> é摇") == (
        r"50\%\&\$x\$ \textless{}a-{}-b\textgreater{} é\tagbagchar{摇}{6447}"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_tables_compile(results):
    body = "".join(rf"\input{{tables/{name}}}" for name in TABLES)
    (results / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\setlength{\textwidth}{17.8cm}\usepackage{booktabs}"
        rf"\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=results, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout


def test_the_pipeline_shows_every_rule_below_its_sources(results):
    assert {"download", "encode", "report"} <= set(texts(results / "figures/pipeline.svg"))
    edges = ["ab", "bc", "ac", "cc", "ca", "dc"]
    forward, back = simplify(edges)
    assert (forward, back) == ([("a", "b"), ("b", "c"), ("d", "c")], [("c", "a")])
    assert depths(list("abcd"), forward) == {"a": 0, "b": 1, "c": 2, "d": 1}
    with house_style():
        assert len(draw_pipeline(edges).axes[0].patches) == 4 + 4
