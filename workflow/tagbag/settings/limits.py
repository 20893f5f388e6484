"""Refusing YAML that means other than it seems to: a repeated key, or aliases without end."""

from pathlib import Path
from typing import Any

import yaml

from tagbag.errors import TagbagError

MAX_VALUES, MAX_DEPTH = 200_000, 30


def _members(value: Any) -> list[Any]:
    if isinstance(value, yaml.CollectionNode):
        return value.value
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, list | tuple) else []


def refuse_vast(value: Any, what: str) -> list[Any]:
    """Return all that ``value`` holds, unless its aliases loop or multiply past all reason."""
    found = [(value, 0)]
    for member, depth in found:
        found += [(inner, depth + 1) for inner in _members(member)]
        if len(found) > MAX_VALUES or depth > MAX_DEPTH:
            raise TagbagError(
                f"{what}: over {MAX_VALUES:,} values or {MAX_DEPTH} levels. Look for an alias "
                "(*name) that contains itself, or that is nested many times."
            )
    return [member for member, _ in found]


def check_yaml(text: str | bytes, what: str) -> None:
    """YAML readers keep only the last of two equal keys, which would drop settings unseen."""
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):  # its reader says where
        return
    for node in refuse_vast(root, what):
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if (name := str(key.value)) in seen:
                line = key.start_mark.line + 1
                raise TagbagError(f"{what}, line {line}: {name!r} is given twice. Merge them.")
            seen.add(name)


def check_config_file(path: str | Path) -> None:
    if Path(path).is_file():
        check_yaml(Path(path).read_bytes(), str(path))
