"""Configs as people write them, and their mistakes."""

from contextlib import chdir

import pytest
import yaml

from tagbag import TagbagError
from tagbag.planning.experiments import read_config
from tagbag.planning.plan import Plan
from tagbag.planning.store import Store
from workflows import ROOT

TREES = "set: {classifier: {kind: 'sklearn.ensemble:ExtraTreesClassifier'"
NESTED_ALIASES = "n0: &n0 [1]\n" + "".join(
    f"n{n}: &n{n} [{', '.join([f'*n{n - 1}'] * 10)}]\n" for n in range(1, 10)
)


def read(experiment, rest=""):
    return read_config(yaml.safe_load(f"{rest}\nexperiments: [{{name: e, {experiment}}}]"))[1]["e"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/**/*.yaml")), ids=lambda path: path.name)
def test_every_shipped_config_is_valid(path):
    assert read_config(yaml.safe_load(path.read_text()))[1]


def test_what_was_plainly_meant_is_understood():
    loose = (
        "dataset: demo, bagging: Intra, K: 5.0, q: [1, '0.5', 5e-1], set: {classifier: {C: 1e-3}}"
    )
    exact = "dataset: demo, bagging: [intra], K: [5], q: [0.5, 1.0], set: {classifier.C: 0.001}"
    loose, exact = (read(text) for text in (loose, exact))
    assert loose.variants == exact.variants
    assert [loose.settings.bagging, loose.settings.K, loose.settings.q] == [
        ("intra",),
        (5,),
        (0.5, 1),
    ]
    swept = read("dataset: demo, sweep: {classifier.C: [Auto, 1e-3, 0.001]}")
    assert [variant.sweep["classifier.C"] for variant in swept.variants] == ["auto", 0.001]


def test_text_from_the_command_line_is_read_as_yaml_would_be():
    config = read("dataset: demo, set: {classifier.stacking: 'False', features.bands: 'null'}")
    recipe = config.unswept.recipe
    assert (recipe.classifier.stacking, recipe.parts[0].features.bands) == (False, None)


def test_another_kind_starts_from_its_own_defaults():
    config = read(
        "dataset: demo, recipe: fusion, set: {features.kind: mirex, classifier.kind: svm}"
    )
    recipe = config.unswept.recipe
    assert (recipe.parts[0].features.segmentation, recipe.classifier.C) == (True, "auto")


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
        ("dataset: demo, bagging: intra, K: 1000, repeats: 1000", "", "1000000 bags a fold"),
        ("dataset: demo, set: &a {x: *a}", "", "an alias .* that contains itself"),
        ("dataset: demo, set: {x: *n9}", NESTED_ALIASES, "over 200,000 values"),
        ("dataset: demo, degrade: [nois-15]", "", "such as noise-15"),
        ("dataset: demo, train_share: [50]", "", r"train_share\[0\] must be .*at most 1"),
        ("dataset: demo, test_on: gtzn", "", "Did you mean 'gtzan'"),
        ("dataset: demo, test_on: demo", "", "another name"),
        ("dataset: majorminer-sordo, degrade: gain-12", "", "needs audio"),
        (f"dataset: demo, export: true, {TREES}}}}}", "", "only a pickle could hold it"),
        (f"dataset: demo, {TREES}, tune: {{max_dept: [1]}}}}}}", "", "Did you mean 'max_depth'"),
        ("dataset: demo, set: {classifier.kind: 'sklearn.svm:Svc'}", "", "Cannot load"),
        ("dataset: demo, set: {classifier.kind: 'sklearn.svm:SVR'}", "", "needs `fit`, and"),
        ("dataset: demo, export: {bagging: intra, K: 5}", "", "export needs the key 'q'"),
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
    with chdir(tmp_path):
        return Plan({"datasets": {"d": dataset}, "experiments": experiments}, Store())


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
