"""Judges of the schemas in a request. None knows all of a vendor's rules, so each vendor has several."""

import json
import subprocess
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import anthropic
import jsonschema
from llguidance import LLMatcher, LLTokenizer
from openai.lib._pydantic import _ensure_strict_json_schema
from pydantic_ai.models._anthropic_schema_limits import exceeded_limit
from pydantic_ai.profiles.openai import _OpenAIJsonSchemaTransformer
from verdict import Json, Refused, judged_by, require_unchanged


@dataclass
class Sent:
    """A schema in a request. That of the output format has no tool."""

    tool: str | None
    schema: Json
    strict: bool


def schemas_in(provider: str, request: Json) -> list[Sent]:
    output = output_schema(provider, request)
    return [*tool_schemas(provider, request), *([Sent(None, output, True)] if output else [])]


def tool_schemas(provider: str, request: Json) -> Iterator[Sent]:
    tools = (
        request.get("toolConfig", {}).get("tools", []) if provider == "bedrock" else request.get("tools", [])
    )
    for tool in tools:
        match provider, tool:
            case "openai-chat", {"function": {"name": name, "parameters": schema} as function}:
                yield Sent(name, schema, function.get("strict", False))
            case "openai-responses", {"name": name, "parameters": schema, "strict": strict}:
                yield Sent(name, schema, strict)
            case "anthropic", {"name": name, "input_schema": schema}:
                yield Sent(name, schema, tool.get("strict", False))
            case "gemini", {"functionDeclarations": declarations}:
                yield from (Sent(one["name"], one["parametersJsonSchema"], True) for one in declarations)
            case "gemini-interactions", {"name": name, "parameters": schema}:
                yield Sent(name, schema, True)
            case "bedrock", {"toolSpec": {"name": name, "inputSchema": {"json": schema}} as spec}:
                yield Sent(name, schema, spec.get("strict", False))
            case _:
                raise ValueError(f"no schema in {tool}")


def output_schema(provider: str, request: Json) -> Json | None:
    match provider, request:
        case (
            ("openai-chat", {"response_format": {"json_schema": {"schema": dict(schema)}}})
            | ("openai-responses", {"text": {"format": {"schema": dict(schema)}}})
            | ("anthropic", {"output_config": {"format": {"schema": dict(schema)}}})
            | ("gemini", {"generationConfig": {"responseJsonSchema": dict(schema)}})
            | ("gemini-interactions", {"response_format": {"schema": dict(schema)}})
        ):
            return schema
        case "bedrock", {"outputConfig": {"textFormat": {"structure": {"jsonSchema": {"schema": text}}}}}:
            return dict(json.loads(text))
    return None


def judge_schemas(provider: str, sent: list[Sent]) -> None:
    for one in sent:
        with judged_by("jsonschema", jsonschema.SchemaError):
            jsonschema.Draft202012Validator.check_schema(one.schema)
        if one.strict and provider.startswith("openai"):
            judge_openai(one.schema)
        if one.strict and provider in ("anthropic", "bedrock"):
            judge_anthropic(one.schema)
        if error := LLMatcher.validate_grammar(grammar(one.schema)):
            raise Refused("llguidance", error)
    if provider in ("anthropic", "bedrock"):
        tools = [one.schema for one in sent if one.strict and one.tool]
        if excess := exceeded_limit(tools, next((one.schema for one in sent if not one.tool), None)):
            raise Refused("pydantic-ai", excess)


def judge_openai(schema: Json) -> None:
    node = openai_in_node()
    assert node.stdin and node.stdout
    print(json.dumps(schema), file=node.stdin, flush=True)
    answer = json.loads(node.stdout.readline())
    require_unchanged("openai (npm)", {"schema": schema}, answer)

    copy = deepcopy(schema)
    require_unchanged("openai (Python)", schema, _ensure_strict_json_schema(copy, path=(), root=copy))

    transformer = _OpenAIJsonSchemaTransformer(deepcopy(schema), strict=None)
    transformer.walk()
    if not transformer.is_strict_compatible:
        raise Refused("pydantic-ai", f"not strict: {schema}")


@cache
def openai_in_node() -> subprocess.Popen[str]:
    """It ends when its input closes, with this process."""
    script = Path(__file__).with_name("to_strict.ts")
    return subprocess.Popen(["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def judge_anthropic(schema: Json) -> None:
    schema = without_anthropic_quirks(schema)
    with judged_by("anthropic", ValueError):
        transformed = anthropic.transform_schema(deepcopy(schema))
    require_unchanged("anthropic", schema, transformed)


def without_anthropic_quirks(schema: Json) -> Json:
    """The SDK removes `pattern`, and `type` beside `enum` or `const`, although the API documents both."""
    ignored = {"pattern", "type"} if "enum" in schema or "const" in schema else {"pattern"}
    kept = {keyword: value for keyword, value in schema.items() if keyword not in ignored}
    for keyword in kept.keys() & {"properties", "$defs"}:
        kept[keyword] = {name: without_anthropic_quirks(inner) for name, inner in kept[keyword].items()}
    if "items" in kept:
        kept["items"] = without_anthropic_quirks(kept["items"])
    if "anyOf" in kept:
        kept["anyOf"] = [without_anthropic_quirks(branch) for branch in kept["anyOf"]]
    return kept


def grammar(schema: Json) -> str:
    return LLMatcher.grammar_from_json_schema(json.dumps(schema))


def can_be_decoded(schema: Json, arguments: Json) -> bool:
    """Whether a model that is held to `schema` could write these arguments."""
    tokenizer = LLTokenizer("byte")
    matcher = LLMatcher(tokenizer, grammar(schema), log_level=0)
    tokens = tokenizer.tokenize_str(json.dumps(arguments, ensure_ascii=False))
    return matcher.consume_tokens(tokens) and matcher.is_accepting()
