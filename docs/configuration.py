"""Write config/README.md from the schema: python docs/configuration.py"""

import json

from tagbag.planning.schema import expanded, schema

from tagbag.locations import ROOT

PAGE = ROOT / "config" / "README.md"
OPENING = """\
# Configuration

<!-- Written by docs/configuration.py from workflow/schemas/config.schema.yaml. -->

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

Limits: 1,000,000 clips and 5,000 tags a data set, 12 hours a clip, 20,000 cells an experiment.

[config.yaml](config.yaml) is the demo, [paper.yaml](paper.yaml) the paper, and
[examples](examples) has the runs behind [the results](../docs/results.md).
"""


def table(section: dict) -> str:
    rows = [f"## {section['title']}\n", "| Key | Default | Meaning |", "|---|---|---|"]
    for key, node in section["properties"].items():
        node = expanded(node)
        default = f"`{json.dumps(node['default'])}`".replace('"', "") if "default" in node else ""
        choices = [f"`{word}`" for word in node.get("items", node).get("enum", []) if word]
        meaning = node["description"] + (f" Values: {', '.join(choices)}." if choices else "")
        needed = key in section.get("required", [])
        rows.append(f"| `{key}` | {'required' if needed else default} | {meaning} |")
    return "\n".join(rows) + "\n"


def page() -> str:
    sections = [schema(), *(node for node in schema()["$defs"].values() if "title" in node)]
    return "\n".join([OPENING, *map(table, sections)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
