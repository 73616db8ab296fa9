"""Judges of a request's shape: the types that each SDK has for it, with unknown keys forbidden."""

from collections.abc import Iterable
from functools import cache
from types import GenericAlias
from typing import Any

import anthropic.types.message_create_params as messages
import botocore.session  # type: ignore[import-untyped]
import openai.types.chat.completion_create_params as chat
import openai.types.responses.response_create_params as responses
from botocore.validate import ParamValidator  # type: ignore[import-untyped]
from google.genai import types as gemini
from google.genai._gaos.types.interactions import CreateModelInteractionParam, TextResponseFormat
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel
from verdict import Json, Refused, judged_by


class GenerateContent(BaseModel):
    """The SDK has a type for each part of this body, and none for the whole."""

    model_config = ConfigDict(alias_generator=to_camel, extra="forbid")

    contents: list[gemini.Content]
    system_instruction: gemini.Content | None = None
    tools: list[gemini.Tool] | None = None
    tool_config: gemini.ToolConfig | None = None
    generation_config: gemini.GenerationConfig | None = None


# For a whole reply, and for a stream.
REQUEST_TYPES: dict[str, tuple[Any, Any]] = {
    "openai-chat": (chat.CompletionCreateParamsNonStreaming, chat.CompletionCreateParamsStreaming),
    "openai-responses": (responses.ResponseCreateParamsNonStreaming, responses.ResponseCreateParamsStreaming),
    "anthropic": (messages.MessageCreateParamsNonStreaming, messages.MessageCreateParamsStreaming),
    "gemini-interactions": (CreateModelInteractionParam, CreateModelInteractionParam),
}


def judge_envelope(provider: str, request: Json) -> None:
    with judged_by("types", ValidationError):
        if provider == "gemini":
            GenerateContent.model_validate(request)
        elif provider == "bedrock":
            # The model's id travels in the URL.
            report = ParamValidator().validate({"modelId": "model", **request}, converse_shape())
            if report.has_errors():
                raise Refused("types", report.generate_report())
        else:
            validate(REQUEST_TYPES[provider][request.get("stream", False)], request)
        # The request's type takes any object here.
        if provider == "gemini-interactions" and "response_format" in request:
            validate(TextResponseFormat, request["response_format"])


def validate(sdk_type: type, value: Json) -> None:
    consume(adapter(sdk_type).validate_python([value], strict=True, extra="forbid"))


@cache
def adapter(sdk_type: type) -> TypeAdapter[object]:
    """For a list of them, since a bare `TypedDict` takes no configuration."""
    listed: Any = GenericAlias(list, sdk_type)
    return TypeAdapter(listed, config=ConfigDict(arbitrary_types_allowed=True))


@cache
def converse_shape() -> object:
    service = botocore.session.get_session().get_service_model("bedrock-runtime")
    return service.operation_model("Converse").input_shape


def consume(value: object) -> None:
    """Pydantic checks the items of an `Iterable` only as they are read."""
    if isinstance(value, dict):
        consume(value.values())
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
        for item in value:
            consume(item)
