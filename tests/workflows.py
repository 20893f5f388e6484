"""Running the real workflow in a temporary folder."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[1]
SMALL_WORDS = {"features.atoms": 32, "features.bands": 24, "features.sample": 1000}
PUBLISHING = {
    name
    for stage in ("evaluation", "reporting", "listening")
    for name in re.findall(r"^rule (\w+)", (ROOT / f"workflow/rules/{stage}.smk").read_text(), re.M)
}
AFTER_TRAINING = PUBLISHING | {"evaluate", "export"}


def tagbag(*arguments, **options):
    command = [Path(sys.executable).with_name("tagbag"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def jobs_in(output):
    rules = re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):$", output, re.MULTILINE)
    return Counter(rule for rule in rules if rule not in ("default", "all"))


class Project:
    """A working folder, with a space in its name, and a config for one small experiment."""

    def __init__(self, parent, music=None, **experiment):
        self.folder = Path(parent) / "my project"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.results, self.checkout = self.folder / "results", ROOT
        if music:
            shutil.copytree(music, self.folder / "music")
        self.dataset = {"audio": "music/audio", "tags": "music/tags.csv", "folds": 3}
        self.experiment = {
            "name": "sweep",
            "dataset": "mine",
            "set": dict(SMALL_WORDS),
        } | experiment
        self.config = {"datasets": {"mine": self.dataset}, "experiments": [self.experiment]}

    def command(self, *arguments, cores=2):
        (self.folder / "my.yaml").write_text(yaml.safe_dump(self.config))
        return [
            *(sys.executable, "-m", "snakemake", *arguments, "--cores", str(cores)),
            *("--snakefile", self.checkout / "Snakefile", "--directory", self.folder),
            *("--configfile", self.folder / "my.yaml"),
        ]

    def attempt(self, *arguments, cores=2, **options):
        """Return the exit status and everything that was printed."""
        command = self.command(*arguments, cores=cores)
        piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        finished = subprocess.run(command, cwd=self.folder, **piped, **options)
        return finished.returncode, finished.stdout

    def run(self, *arguments, cores=2):
        """Return how many jobs of each rule ran."""
        status, self.output = self.attempt(*arguments, cores=cores)
        assert status == 0, self.output[-4000:]
        return jobs_in(self.output)

    def score(self, cores=2):
        return self.run("results/scores.csv", cores=cores)

    def scores(self):
        return pd.read_csv(self.results / "scores.csv")

    def predictions(self, name="sweep"):
        with np.load(self.results / "experiments" / name / "predictions.npz") as stored:
            return dict(stored)

    def copy(self, parent):
        """Return a copy with all that has run so far."""
        other = Project(parent)
        shutil.copytree(self.folder, other.folder, dirs_exist_ok=True)
        other.config = yaml.safe_load(yaml.safe_dump(self.config))
        other.dataset, (other.experiment,) = (
            other.config["datasets"]["mine"],
            other.config["experiments"],
        )
        return other

    def edit_code(self, file):
        """Run from a copy of the checkout in which one file of the package has changed."""
        self.checkout = self.folder.parent / "checkout"
        for name in ("workflow", "config", "envs", "profiles"):
            shutil.copytree(ROOT / name, self.checkout / name, dirs_exist_ok=True)
        shutil.copy(ROOT / "Snakefile", self.checkout)
        with open(self.checkout / "workflow/tagbag" / file, "a") as source:
            source.write("\n# edited\n")
