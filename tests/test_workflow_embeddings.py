"""Pretrained frames as instances, from the workflow to a saved model."""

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
    project.experiment["set"] = {"features.model": "tiny", "features.layers": [1]}
    exported = project.results / "experiments/sweep/model.tagbag"
    project.run("results/scores.csv", str(exported.relative_to(project.folder)))
    aucs = project.scores().query("metric == 'rauc'").groupby("bagging").value.mean()
    assert aucs.nunique() == 3
    assert aucs["none"] > 0.53
    tagged = load_model(exported).tag(sorted((music / "audio").iterdir())[:2])
    assert (tagged.iloc[0] != tagged.iloc[1]).any()
