import html
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from made_up_cells import AWKWARD, TAGS, collect, publish, rows, summaries, tables
from tagbag.evaluation.metrics import METRICS, Metric
from tagbag.reporting.curves import figure2
from tagbag.reporting.drawing import house_style, save
from tagbag.reporting.figure_names import FORMATS, remove_stale
from tagbag.reporting.figures import draw
from tagbag.reporting.headlines import headlines
from tagbag.reporting.latex import latex_text
from tagbag.reporting.page import render
from tagbag.reporting.rule_graph import depths, draw_pipeline, simplify
from tagbag.reporting.table import number
from tagbag.reporting.tables import SHEETS
from tagbag.reporting.text_tables import markdown_text

STAND_IN = "Another corpus: " + " ".join(AWKWARD)
CONDITIONS = {"shares": (0.5, 1), "tests": ("noise-15", "other"), "test_on": ["other"]}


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
        "weak": {"dataset": "mine", "label": "R&B <i>", **CONDITIONS},
        "strong": {"dataset": "mine", "skill": lambda *_: 1.4, "draw": 9, **CONDITIONS},
        "alike": {"dataset": "mine", "draw": 5},
        "genres": {"classes": True, "tags": TAGS[:4], "recipe": "mirex2009"}
        | {"sweep": {"features.segmentation": [True, False]}},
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
        return figure2(summaries(outputs)).axes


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
    assert {row[ours] for row in rows(path, data="CAL10k")} == {""}
    assert rows(path, data="CAL10k", status="not run") and not rows(path, data="MajorMiner")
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
    assert not rows(outputs["table1.csv"], data="CAL500", status="run")
    assert rows(outputs["table1.csv"], experiment="b", status="run")
    (row,) = rows(outputs["table2.csv"], data="CAL10k", K="3", metric="rauc")
    assert row["intra"] and not row["published_intra"]


def test_synthetic_data_is_called_so_everywhere(results):
    figures = [results / "figures/figure2.svg", *results.glob("experiments/demo/figures/*.svg")]
    for path in [
        *figures,
        *results.glob("tables/[!c]*"),
        results / "tables/comparison.tex",
        results / "report.html",
    ]:
        assert "demo (synthetic)" in path.read_text(), path


def test_each_experiment_gets_the_figures_that_apply(results):
    expected = {
        "cal500": ["bagging", "per_tag_gain"],
        "demo": ["bagging", "per_tag_gain", "sweep_classifier.C"],
        "genres": ["confusion", "sweep_features.segmentation", "mean_ranks"],
        "weak": ["learning_curve", "degradations", "other_data"],
        "cal10k": [],
        "majorminer": [],
    }
    for name, stems in expected.items():
        assert {path.stem for path in results.glob(f"experiments/{name}/figures/*")} == set(stems)


def test_figure2_spreads_a_few_lines_over_a_long_list_of_k(tmp_path):
    (axes,) = panels(collect(tmp_path, "many", bagging=["intra"], K=range(1, 14)))
    labels = [text.get_text() for text in axes.figure.legends[0].texts]
    assert labels == [*(f"K = {K}" for K in range(1, 14, 2)), "non-bagging"]
    assert len(axes.lines) == len(labels)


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
    (inter,) = panels(experiments["majorminer-sordo"], experiments["majorminer"])
    assert "inter-song" in inter.get_xlabel()
    (dots,) = panels(experiments["weak"], experiments["strong"])
    assert [label.get_text() for label in dots.get_yticklabels()] == ["R&B <i>", "strong"]


def test_condition_figures_draw_the_stored_scores(experiments):
    shown, stored = summaries([experiments["weak"], experiments["strong"]]), experiments["strong"]
    with house_style():
        curve, degraded = (draw(name, shown).axes[0] for name in ("learning_curve", "degradations"))
    clean = rows(stored["intervals"], metric="rauc", test="clean")
    assert curve.lines[1].get_ydata().tolist() == [float(row["mean"]) for row in clean]
    (noisy,) = rows(stored["intervals"], metric="rauc", test="noise-15")
    bar = degraded.collections[1].get_segments()[0][:, 0]
    assert bar == pytest.approx([float(noisy["change_low"]), float(noisy["change_high"])], abs=1e-6)


def test_figures_are_the_same_bytes_every_time_and_only_ours_are_removed(experiments, tmp_path):
    def drawn():
        paths = [tmp_path / f"sweep_a.{suffix}" for suffix in FORMATS]
        with house_style():
            save(figure2(summaries([experiments["majorminer"]])), paths)
        return [path.read_bytes() for path in paths]

    assert drawn() == drawn()
    for suffix in FORMATS:
        shutil.copy(tmp_path / f"sweep_a.{suffix}", tmp_path / f"sweep.{suffix}")
    (tmp_path / "confusion.pdf").write_text("my own")
    remove_stale(tmp_path, ["sweep_a"])
    assert len(list(tmp_path.iterdir())) == 7
    remove_stale(tmp_path, [])
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["confusion", *["sweep"] * 3]


def test_experiments_on_one_data_set_are_compared_in_pairs(results, experiments):
    path = results / "tables/comparison.csv"
    assert path.read_text().startswith(
        "dataset,experiment,other,metric,difference,low,high,p_holm\n"
    )
    found = {(row["experiment"], row["other"]): row for row in rows(path, metric="rauc")}
    assert set(found) == {("strong", "weak"), ("alike", "weak"), ("alike", "strong")}
    weak, strong = (rows(experiments[n]["intervals"], metric="rauc")[0] for n in ("weak", "strong"))
    gap, tie = found["strong", "weak"], found["alike", "weak"]
    assert float(gap["difference"]) == pytest.approx(float(strong["mean"]) - float(weak["mean"]))
    assert float(gap["high"]) - float(gap["low"]) < (float(weak["high"]) - float(weak["low"])) / 2
    assert float(gap["p_holm"]) < 1e-6 and float(tie["p_holm"]) > 0.05
    text = path.with_suffix(".md").read_text()
    assert f"| strong | **{number(float(strong['mean']))}** [" in text
    assert "| R&amp;B &lt;i&gt; | ." in text and "| Chance | .500 |" in text
    assert "120 test clips, 14 tags" in text


def test_systems_on_other_folds_are_not_paired_and_the_table_says_so(tmp_path):
    both = [collect(tmp_path, f"s{n}", dataset="d", sweep={"seed": [n]}) for n in range(2)]
    outputs = tables(tmp_path, both)
    assert {(row["low"], row["p_holm"]) for row in rows(outputs["comparison.csv"])} == {("", "")}
    text = outputs["comparison.md"].read_text()
    assert "s1 was scored on other folds" in text and "**" not in text


def test_a_test_on_other_data_names_its_tags_and_is_paired_between_systems(results):
    (row,) = rows(
        results / "tables/conditions.csv", experiment="strong", test="other", metric="rauc"
    )
    assert (row["tags"], row["change"], row["other"]) == ("4", "", "weak")
    assert float(row["difference_low"]) > 0
    assert "rock, jazz, piano, slow" in (results / "tables/conditions.md").read_text()


def test_claims_are_pooled_over_data_sets(results):
    path = results / "tables/claims.csv"
    (pooled,) = rows(path, experiment="pooled", claim="2")
    effects = [float(rows(path, experiment=n, claim="2")[0]["effect"]) for n in ("cal500", "demo")]
    assert float(pooled["effect"]) == pytest.approx(np.mean(effects))
    assert not rows(path, experiment="pooled", claim="3")


@pytest.mark.parametrize("world", [{"tags": TAGS[:10]}, {"classes": True}])
def test_a_top_ten_that_says_nothing_is_in_no_table(tmp_path, world):
    outputs = collect(tmp_path, "x", **world)
    written, page = tables(tmp_path, [outputs]), render(summaries([outputs]), own_figures=[])
    assert rows(written["systems.csv"])[0]["f_score"] == ""
    assert not rows(written["table1.csv"], metric="f_score")
    assert "F@10" not in page and ("Macro F1" in page) == ("classes" in world)
    assert not re.search("CAL500|not run|Verdicts", page + written["table1.tex"].read_text())


def test_a_metric_declared_once_is_in_every_output(tmp_path, monkeypatch):
    def brier(sample):
        squares = (sample.truth - sample.affinity) ** 2 * sample.known
        return sample.weights @ squares / sample.labelled

    monkeypatch.setitem(METRICS, "brier", Metric("brier", "Brier", brier, higher_is_better=False))
    both = [
        collect(tmp_path, name, dataset="d", draw=ord(name), bagging=["intra"]) for name in "ab"
    ]
    written = tables(tmp_path, both)
    csv_files = [*map(both[0].get, ("scores", "intervals", "per_tag")), written["comparison.csv"]]
    assert all("brier" in path.read_text() for path in [*csv_files, written["systems.csv"]])
    texts = [written[name].read_text() for name in ("comparison.tex", "systems.md")]
    texts += [render(summaries(both), own_figures=[]), "".join(headlines([both[0]["summary"]]))]
    assert all("Brier" in text for text in texts)


def test_tags_stay_text_in_figures(results):
    assert set(AWKWARD) <= set(texts(results / "experiments/cal500/figures/per_tag_gain.svg"))


def test_the_report_stands_alone_and_starts_with_what_was_run(results):
    page = (results / "report.html").read_text()
    assert re.search("<h2[^>]*>(.*?)</h2>", page)[1] == "What was run"
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))
    assert not re.search("<script|<b>|<i>|<here>|<tags>", page)
    said = ["<b>.mp3", "kazoo", "0.316", "numpy 2.4.6", "c0dec0de", "da7ada7a", "Read <tags>.csv."]
    for text in [*AWKWARD, STAND_IN, *said]:
        assert text in html.unescape(page)


def test_an_experiments_report_is_of_it_alone(results):
    for name in ("weak", "cal500", "genres", "cal10k"):
        page = (results / "experiments" / name / "report.html").read_text()
        assert page.count("<img") == len(list(results.glob(f"experiments/{name}/figures/*.svg")))
        assert "majorminer" not in page


def test_markdown_and_latex_escapes():
    assert markdown_text("a|b <i> $x$\n[c](d) R&B") == r"a\|b &lt;i&gt; \$x\$ [c]\(d) R&amp;B"
    assert latex_text("50%&$x$ <a--b> é摇") == (
        r"50\%\&\$x\$ \textless{}a-{}-b\textgreater{} é\tagbagchar{摇}{6447}"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_tables_compile(results):
    body = "".join(rf"\input{{tables/{name}}}" for name in SHEETS)
    (results / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\setlength{\textwidth}{17.8cm}\usepackage{booktabs}"
        rf"\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=results, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout


def test_the_pipeline_shows_every_rule_below_its_sources(results):
    assert {"download", "encode", "report"} <= set(texts(results / "figures/figure1.svg"))
    edges = ["ab", "bc", "ac", "cc", "ca", "dc"]
    forward, back = simplify(edges)
    assert (forward, back) == ([("a", "b"), ("b", "c"), ("d", "c")], [("c", "a")])
    assert depths(list("abcd"), forward) == {"a": 0, "b": 1, "c": 2, "d": 1}
    with house_style():
        assert len(draw_pipeline(edges).axes[0].patches) == 4 + 4
