"""The feature type and the classifier of docs/architecture.md work as they are printed."""

import re

import pandas as pd

import tagbag
from tagbag.kinds import KINDS
from workflows import ROOT


def test_a_new_feature_type_and_classifier_take_a_file_and_a_line_each(
    tmp_path, music, monkeypatch
):
    page = (ROOT / "docs/architecture.md").read_text()
    monkeypatch.syspath_prepend(tmp_path)
    for role, kind in (("features", "loudness"), ("classifier", "centroid")):
        (code,) = re.findall(rf"/{kind}\.py\n(.*?)```", page, re.DOTALL)
        (tmp_path / f"new_{kind}.py").write_text(code)
        monkeypatch.setitem(KINDS[role], kind, f"new_{kind}:{kind.title()}")
    table = pd.read_csv(music / "tags.csv")
    paths, Y = [f"{music}/audio/{c}.flac" for c in table["clip"]], table.tags.str.get_dummies("; ")
    overrides = {"features": {"kind": "loudness", "size": 512}, "classifier.kind": "centroid"}
    tagger = tagbag.Tagger("echonest", overrides, cores=1).fit(paths, Y)
    assert tagger.transform(paths[:1]).shape == (1, 2)
    assert tagger.score(paths, Y) > 0.55
    tagger.model_.save(tmp_path / "model")
    assert tagbag.load_model(tmp_path / "model").tags == list(Y)
