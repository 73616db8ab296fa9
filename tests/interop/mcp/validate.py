"""Checks each recorded message of a server against its revision's schema: validate.py SCHEMAS TRANSCRIPTS"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema.protocols import Validator
from jsonschema.validators import validator_for

REVISIONS = {"2025-06-18", "2025-11-25", "2026-07-28"}
RESULTS = {
    "initialize": "InitializeResult",
    "server/discover": "DiscoverResult",
    "tools/list": "ListToolsResult",
    "tools/call": "CallToolResult",
}


@cache
def validator(schemas: Path, revision: str, name: str) -> Validator:
    schema = json.loads((schemas / f"schema-{revision}.json").read_text(encoding="utf-8"))
    definitions = "$defs" if "$defs" in schema else "definitions"
    return validator_for(schema)({**schema, "$ref": f"#/{definitions}/{name}"})


def claims(transcript: Path) -> Iterator[tuple[str, str, Any]]:
    """Gives a revision, the name of one of its types, and a value that must be of that type."""
    revision = "2026-07-28"
    methods: dict[int | str, str] = {}
    for line in transcript.read_bytes().splitlines():
        message = json.loads(line[1:])
        if line.startswith(b">"):
            if "method" in message and "id" in message:
                methods[message["id"]] = message["method"]
            continue
        if "result" in message:
            result = message["result"]
            revision = result.get("protocolVersion", revision)
            asks = result.get("resultType") == "input_required"
            yield revision, "InputRequiredResult" if asks else RESULTS[methods[message["id"]]], result
        elif "method" in message:
            yield revision, "ServerRequest" if "id" in message else "ServerNotification", message
        yield revision, "JSONRPCMessage", message


def main(schemas: Path, transcripts: Path) -> None:
    seen: Counter[tuple[str, str]] = Counter()
    for transcript in transcripts.iterdir():
        for revision, name, value in claims(transcript):
            validator(schemas, revision, name).validate(value)
            seen[revision, name] += 1
    for revision in sorted(REVISIONS):
        question = "InputRequiredResult" if revision == "2026-07-28" else "ServerRequest"
        for name in ("ListToolsResult", "CallToolResult", "ServerNotification", question):
            assert seen[revision, name], f"no {name} of {revision} was recorded"
        print(f"ok schema {revision}: {seen[revision, 'JSONRPCMessage']} messages")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
