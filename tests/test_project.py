"""The files that repeat a fact stay in step."""

import re
import tomllib

import configuration
import pytest
import yaml

from workflows import ROOT

PINS = re.findall(r"^([\w-]+)==(\S+)", (ROOT / "requirements.lock").read_text(), re.M)
LOCKED = dict(reversed(PINS))  # a package's first line is for Linux


@pytest.mark.parametrize("path", sorted(ROOT.glob("envs/*.yaml")), ids=lambda path: path.name)
def test_an_environment_has_the_locked_versions(path):
    environment = yaml.safe_load(path.read_text())
    pins = dict(pin.split("==") for pin in environment["dependencies"][-1]["pip"])
    assert pins == {name: LOCKED[name] for name in pins}
    assert environment["channels"] == ["conda-forge"]


def test_every_dependency_is_locked():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    assert {re.split("[<>=]", line)[0].lower() for group in groups for line in group} <= set(LOCKED)


def test_the_configuration_page_and_the_schema_are_those_of_the_settings():
    assert configuration.PAGE.read_text() == configuration.page(), "run docs/configuration.py"
    assert configuration.SCHEMA.read_text() == configuration.schema(), "run docs/configuration.py"


def test_the_shipped_configs_do_not_overwrite_each_others_experiments():
    configs = [yaml.safe_load(path.read_text()) for path in ROOT.glob("config/**/*.yaml")]
    names = [experiment["name"] for config in configs for experiment in config["experiments"]]
    assert len(names) == len(set(names)) > 20


def test_links_in_the_docs_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), configuration.PAGE):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
