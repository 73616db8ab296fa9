"""Deliberate faults. A judge that lets these pass proves nothing by passing the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from verdict import Json

OPENAI = ("openai-chat", "openai-responses")
CLAUDE = ("anthropic", "bedrock")
GEMINI = ("gemini", "gemini-interactions")
PROVIDERS = OPENAI + CLAUDE + GEMINI


@dataclass
class SchemaFault:
    """A change to a tool's schema, and the judge that must refuse it on each provider."""

    name: str
    apply: Callable[[Json], object]
    judges: dict[str, str]


def by(openai: str = "", claude: str = "", gemini: str = "") -> dict[str, str]:
    return dict.fromkeys(OPENAI, openai) | dict.fromkeys(CLAUDE, claude) | dict.fromkeys(GEMINI, gemini)


def adding(*fields: Json) -> Callable[[Json], None]:
    def add(schema: Json) -> None:
        for index, field in enumerate(fields):
            schema["properties"][f"added_{index}"] = field
            schema["required"].append(f"added_{index}")

    return add


def nested(levels: int) -> Json:
    inner = nested(levels - 1) if levels > 1 else {"type": "string"}
    return {"type": "object", "properties": {"a": inner}, "required": ["a"], "additionalProperties": False}


NULLABLE: Json = {"anyOf": [{"type": "string"}, {"type": "null"}]}
NPM = "openai (npm)"

SCHEMA_FAULTS = [
    SchemaFault("an open object", lambda schema: schema.pop("additionalProperties"), by(NPM, "anthropic")),
    SchemaFault(
        "an optional field", lambda schema: schema["properties"].update(a={"type": "string"}), by(NPM)
    ),
    SchemaFault("oneOf", adding({"oneOf": NULLABLE["anyOf"]}), by(NPM, "anthropic")),
    SchemaFault(
        "a set", adding({"type": "array", "items": NULLABLE, "uniqueItems": True}), by(NPM, "anthropic")
    ),
    SchemaFault("a bound", adding({"type": "integer", "minimum": 0}), by(claude="anthropic")),
    SchemaFault(
        "a number's format", adding({"type": "integer", "format": "uint32"}), by("pydantic-ai", "anthropic")
    ),
    SchemaFault("a URI", adding({"type": "string", "format": "uri"}), by("pydantic-ai")),
    SchemaFault("11 levels", adding(nested(10)), by("pydantic-ai")),
    SchemaFault("17 unions", adding(*[NULLABLE] * 17), by(claude="pydantic-ai")),
    SchemaFault("recursion", adding({"type": "array", "items": {"$ref": "#"}}), by(claude="pydantic-ai")),
    SchemaFault("a misspelt type", adding({"type": "text"}), by(*["jsonschema"] * 3)),
    SchemaFault("a word boundary", adding({"type": "string", "pattern": r"\ba"}), by(*["llguidance"] * 3)),
    SchemaFault("i64::MIN", adding({"type": "integer", "minimum": -(2**63)}), by(NPM, gemini="llguidance")),
]


@dataclass
class ShapeFault:
    """Puts a wrong value, or a key that does not belong, at a path in one sample."""

    sample: str
    path: str
    value: object

    def apply(self, request: Json) -> None:
        *steps, last = (int(step) if step.isdigit() else step for step in self.path.split("."))
        parent: Any = request
        for step in steps:
            parent = parent[step]
        parent[last] = self.value


TOOLS, FORMAT, TURN = "support-desk", "a verdict", "a second turn"

SHAPE_FAULTS = {
    "openai-chat": [
        ShapeFault(TOOLS, "tools.0.strict", True),
        ShapeFault(FORMAT, "response_format.name", "verdict"),
        ShapeFault(TURN, "messages.2.tool_calls.0.function.arguments", {}),
        ShapeFault(TURN, "messages.3.is_error", True),
    ],
    "openai-responses": [
        ShapeFault(TOOLS, "tools.0.function", {"name": "a"}),
        ShapeFault(FORMAT, "text.format.json_schema", {}),
        ShapeFault(TURN, "input.3.arguments", {}),
        ShapeFault(TURN, "input.7.output.1.image_url", {"url": "a"}),
        ShapeFault(TURN, "input.8.is_error", True),
    ],
    "anthropic": [
        ShapeFault(TOOLS, "tools.0.parameters", {}),
        ShapeFault(FORMAT, "output_config.format.name", "verdict"),
        ShapeFault(TURN, "messages.1.content.2.input", "{}"),
        ShapeFault(TURN, "messages.2.content.0.call_id", "a"),
        ShapeFault(TURN, "messages.2.content.1.content.1.source.mime_type", "image/png"),
    ],
    "gemini": [
        ShapeFault(TOOLS, "tools.0.functionDeclarations.0.strict", True),
        ShapeFault(FORMAT, "generationConfig.jsonSchema", {}),
        ShapeFault(TURN, "contents.2.parts.0.functionResponse.response", "text"),
        ShapeFault(TURN, "contents.2.parts.1.functionResponse.parts.0.inlineData.mediaType", "image/png"),
    ],
    "gemini-interactions": [
        ShapeFault(TOOLS, "tools.0.strict", True),
        ShapeFault(FORMAT, "response_format.type", "json_schema"),
        ShapeFault(TURN, "input.3.arguments", "{}"),
        ShapeFault(TURN, "input.7.result.1.media_type", "image/png"),
    ],
    "bedrock": [
        ShapeFault(TOOLS, "toolConfig.tools", []),
        ShapeFault(TOOLS, "toolConfig.tools.0.toolSpec.inputSchema", {"type": "object"}),
        ShapeFault(FORMAT, "outputConfig.textFormat.structure.jsonSchema.schema", {}),
        ShapeFault(TURN, "messages.2.content.0.toolResult.content", "text"),
        ShapeFault(TURN, "messages.2.content.1.toolResult.content.1.image.source", {"data": "a"}),
    ],
}
