"""Configs as people write them, and their mistakes."""

import pytest
import yaml
from tagbag.planning.config import read_config

from tagbag import TagbagError
from tagbag.planning.plan import Plan
from tagbag.planning.store import Store
from workflows import ROOT


def read(experiment, rest=""):
    return read_config(yaml.safe_load(f"{rest}\nexperiments: [{{name: e, {experiment}}}]"))


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/**/*.yaml")), ids=lambda path: path.name)
def test_every_shipped_config_is_valid(path):
    assert read_config(yaml.safe_load(path.read_text())).experiments


def test_what_was_plainly_meant_is_understood():
    loose = (
        "dataset: demo, bagging: Intra, K: 5.0, q: [1, '0.5', 5e-1], set: {classifier: {C: 1e-3}}"
    )
    exact = "dataset: demo, bagging: [intra], K: [5], q: [0.5, 1.0], set: {classifier.C: 0.001}"
    loose, exact = (read(text).experiments["e"] for text in (loose, exact))
    assert loose.variants == exact.variants
    assert [loose.settings[key] for key in ("bagging", "K", "q")] == [["intra"], [5], [0.5, 1.0]]
    swept = read("dataset: demo, sweep: {classifier.C: [Auto, 1e-3, 0.001]}").experiments["e"]
    assert [variant.sweep["classifier.C"] for variant in swept.variants] == ["auto", 0.001]


def test_text_from_the_command_line_is_read_as_yaml_would_be():
    config = read("dataset: demo, set: {classifier.stacking: 'False', features.bands: 'null'}")
    settings = config.experiments["e"].unswept.recipe.settings
    assert (settings["classifier"]["stacking"], settings["features"]["bands"]) == (False, None)


def test_another_kind_starts_from_its_own_defaults():
    config = read(
        "dataset: demo, recipe: fusion, set: {features.kind: mirex, classifier.kind: svm}"
    )
    settings = config.experiments["e"].unswept.recipe.settings
    assert (settings["features"]["segmentation"], settings["classifier"]["C"]) == (True, "auto")


@pytest.mark.parametrize(
    ("experiment", "rest", "message"),
    [
        ("dataset: demo, bagging: [intra], q: [0]", "", r"q\[0\] must be .*above 0 and at most 1"),
        ("dataset: demo, bagging: [intra], q: [1.5]", "", "at most 1"),
        ("dataset: demo, bagging: [intra], q: [.nan]", "", "must be a number"),
        ("dataset: demo, bagging: [intra], K: [2.5]", "", "a whole number"),
        ("dataset: demo, bagging: [intre]", "", "Did you mean 'int..'"),
        ("dataset: demo, K: [5]", "", "`K` has no effect without `bagging"),
        ("datset: demo", "", "Did you mean 'dataset'"),
        ("dataset: cal50", "", "Did you mean 'cal500'"),
        ("dataset: demo, recipe: fusoin", "", "Did you mean 'fusion'"),
        ("dataset: demo, set: {features.atom: 5}", "", "Did you mean 'atoms'"),
        ("dataset: demo, set: {clasifier.C: 5}", "", "Did you mean 'classifier'"),
        ("dataset: demo, set: {classifier.C: -1}", "", "must be auto, or a number"),
        ("dataset: demo, set: {classifier.z_limit: 2}", "", "no effect"),
        ("dataset: demo, set: {features.stack: 64}", "", "the limit is 10000"),
        ("dataset: demo, recipe: embeddings, solver: reference", "", "no effect"),
        ("dataset: majorminer-sordo, set: {features.atoms: 9}", "", "no effect on a precomputed"),
        (
            "dataset: demo, bagging: [intra], repeats: 999, K: [1,2,3,4,5], q: [.1,.2,.3,.4,.5]",
            "",
            "limit",
        ),
        ("dataset: demo", "sead: 1", "Did you mean 'seed'"),
        ("dataset: demo", "datasets: {a: {tags: t.csv}}", "needs `audio` or `precomputed`"),
        ("dataset: demo", "datasets: {uspop202: {path: x}}", "Did you mean 'uspop2002'"),
        ("dataset: a", "datasets: {a: {audio: x}}", "needs `tags`"),
        ("dataset: demo", "datasets: {../a: {audio: x}}", "a name of letters"),
        (
            "dataset: demo",
            "recipes: {r: {features: {kind: mirx}, classifier: {kind: svm}}}",
            "'mirex'",
        ),
    ],
)
def test_mistakes_name_the_cure(experiment, rest, message):
    with pytest.raises(TagbagError, match=message):
        read(experiment, rest)


def plan(tmp_path, dataset, **experiment):
    experiments = [{"name": "e", "dataset": "d", **experiment}]
    config = read_config({"datasets": {"d": dataset}, "experiments": experiments})
    Plan(config, Store(tmp_path / "store")).check()


def test_intra_song_bagging_of_a_table_is_refused_at_once(tmp_path):
    (tmp_path / "x.csv").write_text("clip,a\n" + "".join(f"c{n},{n}\n" for n in range(10)))
    (tmp_path / "y.csv").write_text("clip,tag\n" + "".join(f"c{n},t{n % 2}\n" for n in range(10)))
    dataset = {"precomputed": str(tmp_path / "x.csv"), "tags": str(tmp_path / "y.csv")}
    with pytest.raises(TagbagError, match="each clip has only one"):
        plan(tmp_path, dataset, bagging=["intra"])


def test_an_artist_on_both_sides_of_a_fixed_split_is_refused(tmp_path, music):
    rows = "".join(f"clip-{n:03},{n % 2}\n" for n in range(1, 36))
    (tmp_path / "folds.csv").write_text("clip,fold\n" + rows)
    files = {"audio": music / "audio", "tags": music / "tags.csv", "folds": tmp_path / "folds.csv"}
    with pytest.raises(TagbagError, match="on both sides of fold"):
        plan(tmp_path, {key: str(path) for key, path in files.items()})
