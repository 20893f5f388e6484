import os

from tagbag.features.pretrained import fingerprint


def test_a_name_on_the_hub_has_no_fingerprint():
    assert fingerprint({"model": "openai/whisper-tiny"}) == ""


def test_the_fingerprint_follows_the_models_files_only(tmp_path):
    settings, weights = {"model": str(tmp_path)}, tmp_path / "model.safetensors"
    weights.write_bytes(b"1")
    first = fingerprint(settings)
    (tmp_path / ".cache").mkdir()
    (tmp_path / ".cache" / "lock").touch()
    assert fingerprint(settings) == first
    os.utime(weights, (1, 1))
    touched = fingerprint(settings)
    weights.write_bytes(b"12")
    os.utime(weights, (1, 1))
    assert len({first, touched, fingerprint(settings)}) == 3
