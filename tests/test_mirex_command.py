"""MIREX's calling convention."""

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from workflows import tagbag


def read(path):
    table = pd.read_csv(path, sep="\t", header=None, names=["path", "tag", "value"], quoting=3)
    return table.pivot(index="path", columns="tag", values="value")


def test_the_steps_equal_the_whole_and_follow_the_format(music, tmp_path):
    table = pd.read_csv(music / "tags.csv")
    truth = table.tags.str.get_dummies("; ").rename(columns={"major": 'a "major", key'})
    truth.index = [f"{music}/audio/{clip}.flac" for clip in table["clip"]]
    train, test = truth[:24], truth[24:]
    pairs = [f"{path}\t{tag}\r\n" for path, row in train.iterrows() for tag in row.index[row > 0]]
    (tmp_path / "train").write_text("".join(pairs))
    (tmp_path / "test").write_text("\n".join([*test.index, "missing.wav", ""]))
    (tmp_path / "all").write_text("\n".join(truth.index))
    for arguments in (
        "-extract -numThreads 2 scratch all",
        "-train scratch train",
        "-classify scratch test affinity binary",
        "-numThreads 1 -TrainAndClassify other train test affinity2 binary2",
    ):
        finished = tagbag("mirex", *arguments.split(), cwd=tmp_path)
        assert finished.returncode == 0, finished.stderr
    assert finished.stderr == "missing.wav: no such file\n"
    affinity, binary = read(tmp_path / "affinity"), read(tmp_path / "binary")
    assert affinity.equals(read(tmp_path / "affinity2"))
    assert binary.equals(read(tmp_path / "binary2"))
    assert affinity.shape == (13, train.any().sum())
    assert set(binary.to_numpy().ravel()) == {0, 1}
    tags = [tag for tag in affinity if test[tag].nunique() == 2 and train[tag].sum() > 1]
    assert binary.sum()[tags].to_numpy() == pytest.approx(12 * train[tags].mean(), abs=1.5)
    assert roc_auc_score(test[tags], affinity.loc[test.index, tags]) > 0.6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-train scratch", "-train takes SCRATCH TRAIN"),
        ("-train scratch list", "list, line 1: expected a path, a tab and a tag"),
        ("-classify scratch list a b", "Run -train first"),
        ("-numThreads -train", "takes a number"),
    ],
)
def test_mistakes(arguments, message, tmp_path):
    (tmp_path / "list").write_text("a.wav rock\n")
    finished = tagbag("mirex", *arguments.split(), cwd=tmp_path)
    assert finished.returncode == 1
    assert message in finished.stderr
