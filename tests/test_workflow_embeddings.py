"""Pretrained frames as instances, from the workflow to a saved model."""

import re

import pytest

from tagbag import load_model
from workflows import Project

transformers = pytest.importorskip("transformers")


def test_both_baggings_and_export_on_a_tiny_random_whisper(tmp_path, music):
    sizes = {"d_model": 16, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16, "encoder_layers": 2}
    heads = {"encoder_attention_heads": 1, "decoder_attention_heads": 1, "decoder_layers": 1}
    transformers.set_seed(0)
    model = transformers.WhisperModel(transformers.WhisperConfig(**sizes, **heads))
    project = Project(tmp_path, music, recipe="embeddings", bagging=["intra", "inter"], K=[2])
    for saved in (model, transformers.WhisperFeatureExtractor()):
        saved.save_pretrained(project.folder / "tiny")
    project.experiment["export"] = True
    project.experiment["set"] = {"features.model": "tiny", "features.layers": [1]}
    exported = project.results / "experiments/sweep/model.tagbag"
    project.run("results/scores.csv", str(exported.relative_to(project.folder)))
    aucs = project.scores().query("metric == 'rauc'").groupby("bagging").value.mean()
    assert aucs.nunique() == 3
    assert aucs["none"] > 0.53
    tagged = load_model(exported).tag(sorted((music / "audio").iterdir())[:2])
    assert (tagged.iloc[0] != tagged.iloc[1]).any()


def test_a_job_asks_for_what_its_model_needs_at_the_commit_that_was_planned(
    tmp_path, music, hub, monkeypatch
):
    transformers.WhisperConfig(d_model=1024, encoder_layers=24).save_pretrained(tmp_path / "files")
    hub.publish("a" * 40, tmp_path / "files")
    monkeypatch.setenv("HF_HUB_CACHE", str(hub.folder.parent))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    project = Project(tmp_path, music, recipe="embeddings")
    project.experiment["set"] = {"features.model": hub.name, "features.device": "cuda"}
    assert project.run("results/scores.csv", "--dry-run", "--printshellcmds")["frame"]
    asked = re.search(r"rule frame:.*?resources: ([^\n]*)", project.output, re.DOTALL)[1]
    assert "gpu=1" in asked and re.search(r"mem_mb=4\d{3}\b", asked), asked
    assert "a" * 40 in project.output
