"""Checking settings against the JSON schema, with messages that name the key and the cure."""

import math
from contextlib import suppress
from copy import deepcopy
from functools import cache
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from tagbag.errors import TagbagError, suggestion
from tagbag.locations import ROOT

TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "a mapping",
    "string": "text",
}
BOUNDS = {"minimum": "at least", "maximum": "at most", "exclusiveMinimum": "above"}


@cache
def schema() -> dict[str, Any]:
    return yaml.safe_load((ROOT / "workflow/schemas/config.schema.yaml").read_bytes())


def expanded(node: dict[str, Any]) -> dict[str, Any]:
    """Return a schema node with its reference filled in."""
    return schema()["$defs"][node["$ref"].rpartition("/")[2]] | node if "$ref" in node else node


def types(node: dict[str, Any]) -> list[str]:
    named = node.get("type", [])
    own = [named] if isinstance(named, str) else named
    return own + [kind for option in node.get("anyOf", []) for kind in types(option)]


def _tidy(value: Any, node: dict[str, Any]) -> Any:
    """Fill in defaults, and read what was plainly meant: ``1e-3``, ``K: 5``, ``Intra``."""
    node = expanded(node)
    allowed = types(node)
    if value is None and allowed == ["object"]:
        value = {}
    if isinstance(value, dict):
        known, other = node.get("properties", {}), node.get("additionalProperties") or {}
        defaults = {
            k: deepcopy(v["default"]) for k in known if "default" in (v := expanded(known[k]))
        }
        return defaults | {str(k): _tidy(v, known.get(k, other)) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_tidy(item, node.get("items", {})) for item in value]
    if allowed == ["array"]:
        return [] if value is None else [_tidy(value, node.get("items", {}))]
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return value
    # `--config` gives every value as text.
    constants: dict[str, dict] = {"boolean": {"true": True, "false": False}, "null": {"null": None}}
    for kind in constants.keys() & allowed:
        if str(value).lower() in constants[kind]:
            return constants[kind][str(value).lower()]
    if allowed == ["string"]:
        return str(value)
    if "string" not in allowed and {"number", "integer"} & set(allowed):
        with suppress(ValueError):
            if not math.isfinite(number := float(value)):
                return str(value)
            return int(number) if "integer" in allowed and number.is_integer() else number
    words = node.get("enum", []) + [option.get("const") for option in node.get("anyOf", [])]
    return str(value).strip().lower() if str(value).strip().lower() in words else value


def _wanted(node: dict[str, Any]) -> str:
    if "anyOf" in node:
        return ", or ".join(map(_wanted, node["anyOf"]))
    if "const" in node:
        return node["const"]
    if "pattern" in node:
        return node["description"]
    bounds = " and ".join(f"{BOUNDS[key]} {node[key]:g}" for key in node if key in BOUNDS)
    return " or ".join(TYPE_NAMES[kind] for kind in types(node)) + (
        f" ({bounds})" if bounds else ""
    )


def _explain(error: ValidationError, place: str) -> str:
    steps = [f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.absolute_path]
    where = (place + "".join(steps)).lstrip(".") or "the config"
    node: Any = error.schema
    value: Any = error.instance
    if error.validator == "additionalProperties":
        key = next(key for key in value if key not in node["properties"])
        return f"{where} has no key {key!r}. {suggestion(key, node['properties'])}"
    if error.validator == "required":
        return f"{where} needs the key {next(k for k in node['required'] if k not in value)!r}."
    if error.validator == "enum":
        return f"{where} cannot be {value!r}. {suggestion(value, node['enum'])}"
    if error.validator in ("minItems", "minProperties"):
        return f"{where} must not be empty."
    return f"{where} must be {_wanted(node)}, not {value!r}."


def checked(value: Any, definition: str | None = None, place: str = "") -> Any:
    """Return ``value`` with its defaults, or raise at the first mistake.

    ``definition`` names a part of the schema, and ``place`` says where ``value`` is in the config.
    """
    node = schema()["$defs"][definition] if definition else schema()
    value = _tidy(value, node)
    errors = list(Draft202012Validator({**node, "$defs": schema()["$defs"]}).iter_errors(value))
    if errors:
        # A misspelt key also shows as a missing one; its own message is the better.
        raise TagbagError(_explain(min(errors, key=lambda e: e.validator == "required"), place))
    return value


def checked_kind(settings: Any, family: str, place: str) -> dict[str, Any]:
    """Check ``features`` or ``classifier`` settings against the schema of their ``kind``."""
    kinds = [name.partition(".")[2] for name in schema()["$defs"] if name.startswith(f"{family}.")]
    kinds = [kind for kind in kinds if kind != "plugin"]
    if not isinstance(settings, dict) or "kind" not in settings:
        raise TagbagError(f"{place} needs a `kind`: one of {', '.join(kinds)}.")
    kind = str(settings["kind"])
    plugin = family == "features" and ":" in kind
    if not plugin and kind not in kinds:
        raise TagbagError(f"{place}.kind cannot be {kind!r}. {suggestion(kind, kinds)}")
    rest = {key: value for key, value in settings.items() if key != "kind"}
    return {"kind": kind, **checked(rest, f"{family}.{'plugin' if plugin else kind}", place)}
