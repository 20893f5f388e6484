"""Write config/README.md and the JSON schema from the settings: python docs/configuration.py"""

import json
from collections.abc import Collection

import yaml

from tagbag.classifiers.base import Classifier
from tagbag.features.base import Features
from tagbag.kinds import CHARACTER, KINDS, OUTSIDE, PRECOMPUTED, implementation
from tagbag.locations import ROOT
from tagbag.settings.base import Settings
from tagbag.settings.config import Combined, Config, ExperimentSettings, RecipeSettings
from tagbag.settings.dataset import Columns, DataSetSettings

PAGE = ROOT / "config" / "README.md"
SCHEMA = ROOT / "workflow" / "schemas" / "config.schema.yaml"
ROLES = {"features": ("All features", Features), "classifier": ("All classifiers", Classifier)}
OPENING = """\
# Configuration

<!-- Written by docs/configuration.py from the settings classes. -->

Give your own file with `snakemake --cores N --configfile my.yaml`. Relative paths start at the
working directory. An unknown key, or one that would have no effect, is an error.

```yaml
datasets:
  mine:
    audio: music
    tags: tags.csv
    min_clips: 20
recipes:
  my-words:
    features: {kind: audio-words, atoms: 512}
    pooling: sum-sqrt
    classifier: {kind: svm, C: auto}
experiments:
  - name: sweep
    dataset: mine
    recipe: my-words
    bagging: [intra, inter]
    K: [1, 5, 15]
    q: [0.2, 0.6, 1.0]
    set: {classifier.stacking: false}
    sweep: {features.bands: [64, 128]}
```

Every experiment also gets the baseline without bagging. A swept `seed` changes the dictionaries,
inner folds and draws but not the folds, so its results stay paired. Setting a `kind` starts that
section from the new kind's defaults. On a `precomputed` data set the recipe's features are skipped.

Limits: 1,000,000 clips and 5,000 tags a data set; 12 hours a clip; 20,000 cells and 100,000 bags a
fold in an experiment; 200,000 values in a config, with its aliases written out.

[config.yaml](config.yaml) is the demo, [paper.yaml](paper.yaml) the paper, and
[examples](examples) has the runs behind [the results](../docs/results.md).
"""


def kinds(role: str) -> dict[str, type[Settings]]:
    found = {
        kind: implementation(role, kind)
        for kind in KINDS[role]
        if kind not in (PRECOMPUTED, CHARACTER)
    }
    outside = found.pop(OUTSIDE)
    if role == "classifier":
        return found | {'"module:Class"': outside}
    return found | {"combined": Combined, '"module:function"': outside}


def schema() -> str:
    """The config's schema, with a definition for each kind that a recipe's sections can have."""
    whole = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **Config.model_json_schema(),
    }
    for role in ROLES:
        for kind, settings in kinds(role).items():
            section = settings.model_json_schema()
            whole["$defs"] |= section.pop("$defs", {}) | {f"{role}.{kind.strip(chr(34))}": section}
    heading = "# Written by docs/configuration.py from the settings classes.\n"
    return heading + yaml.safe_dump(whole, sort_keys=False, default_flow_style=None, width=100)


def table(title: str, settings: type[Settings], without: Collection[str] = ()) -> str:
    section, rows = settings.model_json_schema(), []
    for key, node in section["properties"].items():
        if key != "kind" and key not in without:
            default = json.dumps(node.get("default")).replace('"', "")
            default = "" if default in ("null", "{}", "[]") else f"`{default}`"
            options = [node, node.get("items", {}), *node.get("anyOf", [])]
            choices = [f"`{word}`" for option in options for word in option.get("enum", [])]
            meaning = node["description"] + (f" Values: {', '.join(choices)}." if choices else "")
            needed = key in section.get("required", [])
            rows.append(f"| `{key}` | {'required' if needed else default} | {meaning} |")
    summary = [section["description"].partition("\n")[0], ""] if "`" in title[:1] else []
    head = ["| Key | Default | Meaning |", "|---|---|---|"] if rows else []
    return "\n".join([f"## {title}\n", *summary, *head, *rows]).rstrip() + "\n"


def page() -> str:
    sections = Config, DataSetSettings, Columns, ExperimentSettings, RecipeSettings
    tables = [table(str(each.model_config["title"]), each) for each in sections]
    for role, (title, base) in ROLES.items():
        tables.append(table(title, base))
        for kind, settings in kinds(role).items():
            common = base.model_fields if issubclass(settings, base) else ()
            tables.append(table(f"`{role}: {{kind: {kind}}}`", settings, without=common))
    return "\n".join([OPENING, *tables])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
    SCHEMA.write_text(schema(), encoding="utf-8")
