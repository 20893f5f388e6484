"""Wording pydantic's errors so that they name the key and the cure."""

from typing import Any

from pydantic import ValidationError

from tagbag.errors import suggestion

Node = dict[str, Any]  # of a JSON schema

TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "a mapping",
    "string": "text",
}
BOUNDS = {
    "exclusiveMinimum": "above",
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}


def _options(node: Node, schema: Node) -> list[Node]:
    if "$ref" in node:
        return _options(schema["$defs"][node["$ref"].rpartition("/")[2]], schema)
    return [one for option in node.get("anyOf", []) for one in _options(option, schema)] or [node]


def _inside(option: Node, step: str | int) -> Node | None:
    if isinstance(step, int):
        return option.get("items")
    if step == "[key]":
        return option.get("propertyNames")
    others = [*option.get("patternProperties", {}).values(), option.get("additionalProperties")]
    return option.get("properties", {}).get(step, others[0] or None)


def _wanted(node: Node) -> str:
    if "const" in node or "enum" in node:
        return " or ".join(map(str, node.get("enum") or [node["const"]]))
    if "pattern" in node:
        return node["title"]
    bounds = " and ".join(f"{BOUNDS[key]} {node[key]:g}" for key in BOUNDS if key in node)
    return TYPE_NAMES.get(node.get("type", ""), "a plain value") + (f" ({bounds})" * bool(bounds))


def explain(error: ValidationError, schema: Node, place: str) -> str:
    """Describe the mistake that says most, in the section at ``place`` that has ``schema``."""
    # A misspelt key also shows as a missing one, and a union's deepest error is its nearest miss.
    mistake = min(error.errors(), key=lambda e: (-len(e["loc"]), e["type"] == "missing"))
    kind, value, options = mistake["type"], mistake["input"], _options(schema, schema)
    steps = list(mistake["loc"])
    key = steps.pop() if kind in ("extra_forbidden", "invalid_key", "missing") else None
    for step in steps:  # those that fit no option are pydantic's names for a union's members
        if inside := [
            node for option in options if isinstance(node := _inside(option, step), dict)
        ]:
            options = _options(inside[0], schema)
            place += f"[{step}]" if isinstance(step, int) else f".{step}"
    where = place.lstrip(".") or "the config"
    if kind == "missing":
        return f"{where} needs the key {key!r}."
    if key is not None:
        known = [name for option in options for name in option.get("properties", {})]
        return f"{where} has no key {key!r}. {suggestion(key, known)}"
    if kind == "value_error":
        return f"{where}: {mistake['ctx']['error']}"
    if kind == "too_short":
        return f"{where} must not be empty."
    if "[key]" in steps:
        return f"{where}: {value!r} must be a name of letters, digits, `.`, `_` and `-`."
    if len(options) == 1 and "enum" in options[0]:
        return f"{where} cannot be {value!r}. {suggestion(value, options[0]['enum'])}"
    return f"{where} must be {', or '.join(map(_wanted, options))}, not {repr(value)[:200]}."
