"""The JSON Schema of a design file, made from the same models that read it."""

from fractions import Fraction
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema

from balancebook import kinds
from balancebook.study.files.tables import (
    SOURCES,
    ComponentTable,
    GoalTable,
    Outline,
    PlaytestTable,
    TuneTable,
)


class _ForToml(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def encode_default(self, dft: Any) -> Any:
        return float(dft) if isinstance(dft, Fraction) else super().encode_default(dft)

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        """An empty default only means that the key was left out."""
        found = super().default_schema(schema)
        if found.get("default", 0) in (None, "", [], {}):
            del found["default"]
        return found


def _link(name: str) -> dict[str, str]:
    return {"$ref": f"#/$defs/{name}"}


def design_schema() -> dict[str, Any]:
    specs = {name: kinds.find(name).Spec for name in kinds.names()}
    models = [Outline, ComponentTable, GoalTable, PlaytestTable, TuneTable, *specs.values()]
    pairs: Any = [(model, "validation") for model in models]
    definitions = models_json_schema(pairs, schema_generator=_ForToml)[1]["$defs"]
    for name, spec in specs.items():
        definitions[spec.__name__]["properties"]["kind"]["const"] = name
    design = definitions.pop("Outline")
    # A variant gives only the keys that it changes, so it has copies that require nothing.
    definitions |= {f"Partial{name}": _partial(table) for name, table in definitions.items()}
    definitions["ComponentTable"]["oneOf"] = [{"required": [source]} for source in SOURCES]
    sections = design["properties"]
    sections["components"]["additionalProperties"] = _link("ComponentTable")
    sections["goal"]["additionalProperties"] = _link("GoalTable")
    sections["playtest"]["additionalProperties"] = _link("PlaytestTable")
    sections["tune"] |= _link("TuneTable")
    sections["analysis"]["additionalProperties"] = {
        "anyOf": [_link(spec.__name__) for spec in specs.values()]
    }
    variant = _partial(design)
    del variant["properties"]["format"], variant["properties"]["variant"]
    variant["description"] = "Another version of the game: a title, and whatever it changes."
    variant["properties"]["title"]["description"] = "The variant's name."
    variant["properties"]["unset"] = {
        "type": "array",
        "items": {"type": "string"},
        "description": "Keys to delete, such as `goal.variety`.",
    }
    sections["variant"]["additionalProperties"] = variant
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **design,
        "title": "Balancebook design",
        "$defs": definitions,
    }


def _partial(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_partial(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: item.replace("$defs/", "$defs/Partial") if key == "$ref" else _partial(item)
        for key, item in schema.items()
        if not (key == "required" and isinstance(item, list))
    }
