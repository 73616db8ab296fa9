"""Usage: check.py SUPPORT_DESK SDK_SAMPLES

The SDKs must take what those two programs print unchanged, and refuse it once it is broken.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from copy import deepcopy

from broken import PROVIDERS, SCHEMA_FAULTS, SHAPE_FAULTS
from envelopes import judge_envelope
from schemas import can_be_decoded, judge_schemas, schemas_in
from verdict import Json, Refused

FIRST_TURNS: dict[str, Json] = {
    "openai-chat": {"model": "m", "messages": [{"role": "user", "content": "Hi"}]},
    "openai-responses": {"model": "m", "input": "Hi"},
    "anthropic": {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]},
    "gemini": {"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]},
    "gemini-interactions": {"model": "gemini-flash-latest", "input": "Hi"},
    "bedrock": {"messages": [{"role": "user", "content": [{"text": "Hi"}]}]},
}


def request_of(sample: Json) -> Json:
    """A sample is a whole request, or a part to put into a first turn."""
    first_turn = FIRST_TURNS[sample["provider"]]
    match sample:
        case {"provider": "bedrock", "tools": tools}:
            return first_turn | {"toolConfig": {"tools": tools}}
        case {"tools": tools}:
            return first_turn | {"tools": tools}
        case {"output_format": dict(keys)}:
            return first_turn | keys
    return dict(sample["request"])


def refusal(provider: str, request: Json) -> Refused | None:
    try:
        judge_envelope(provider, request)
        judge_schemas(provider, schemas_in(provider, request))
    except Refused as refused:
        return refused
    return None


# What was checked, and what went wrong, if anything.
Check = tuple[str, object]


def accepted(provider: str, requests: dict[str, Json], arguments: Json) -> Iterator[Check]:
    for name, request in requests.items():
        empty = None if schemas_in(provider, request) else "it has no schema"
        yield f"takes {name}", refusal(provider, request) or empty
    for name in ("every portable type", "recursion"):
        for sent in schemas_in(provider, requests.get(name, {})):
            valid = arguments[str(sent.tool)]
            right = can_be_decoded(sent.schema, valid) and not can_be_decoded(sent.schema, valid | {"x": 1})
            yield f"decodes valid arguments of {sent.tool}, and no extra key", None if right else sent.schema


def histories(provider: str, requests: list[Json]) -> Iterator[Check]:
    """The requests of the property test: hostile turns that were mended, trimmed and moved."""
    yield "is given histories", None if requests else "there are none"
    for number, request in enumerate(requests):
        problem = None
        try:
            judge_envelope(provider, request)
        except Refused as refused:
            problem = refused
        yield f"takes history {number}", problem


def refused(provider: str, requests: dict[str, Json]) -> Iterator[Check]:
    for fault in SCHEMA_FAULTS:
        if expected := fault.judges.get(provider):
            request = deepcopy(requests["support-desk"])
            fault.apply(schemas_in(provider, request)[0].schema)
            yield f"refuses {fault.name}", wrong_judge(refusal(provider, request), expected)
    for shape in SHAPE_FAULTS[provider]:
        request = deepcopy(requests[shape.sample])
        shape.apply(request)
        yield (
            f"refuses {shape.sample} with {shape.path} changed",
            wrong_judge(refusal(provider, request), "types"),
        )


def wrong_judge(refused: Refused | None, expected: str) -> str | None:
    return None if refused and refused.judge == expected else f"{expected} should refuse it; got {refused}"


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def main(support_desk: str, sdk_samples: str) -> int:
    *samples, last = map(json.loads, output_of(sdk_samples).splitlines())
    hostile = [sample for sample in samples if "history" in sample]
    samples = [sample for sample in samples if "history" not in sample]
    failures = 0
    for provider in PROVIDERS:
        tools = json.loads(output_of(support_desk, "tools", "--provider", provider))
        own = [{"provider": provider, "name": "support-desk", "tools": tools}, *samples]
        requests = {sample["name"]: request_of(sample) for sample in own if sample["provider"] == provider}
        good, bad = list(accepted(provider, requests, last["arguments"])), list(refused(provider, requests))
        good += histories(provider, [each["history"] for each in hostile if each["provider"] == provider])
        failed = [(name, problem) for name, problem in good + bad if problem]
        for name, problem in failed:
            print(f"FAILED: {provider} {name}: {problem}")
        print(f"{provider}: {len(good)} to accept, {len(bad)} to refuse, {len(failed)} failed")
        failures += len(failed)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
