"""Runs the official conformance suite's scenarios that apply to a toolbox: conformance.py URL FOLDER

These do not apply:

- tools-call-audio, -embedded-resource and -mixed-content: a result holds data, text and images only.
- tools-call-with-logging and -sampling: a tool cannot log to the client or call its model.
- tools-call-elicitation, elicitation-* and input-required-result-*: the only form here is the approval.
- json-schema-2020-12: it needs an input schema to be listed unchanged, and those are made strict.
- server-sse-polling: it needs a tool that closes its own stream.
- http-custom-header-server-validation: no parameter is mirrored in a header.
"""

import json
import subprocess
import sys
from pathlib import Path

EVERY_ERA = [
    "tools-list",
    "tools-call-simple-text",
    "tools-call-image",
    "tools-call-error",
    "tools-call-with-progress",
    "dns-rebinding-protection",
    "server-sse-multiple-streams",
]
SCENARIOS = {
    "2025-11-25": ["server-initialize", "server-session-lifecycle", "ping", *EVERY_ERA],
    "2026-07-28": ["server-stateless", "http-header-validation", *EVERY_ERA],
}

# These need a tool that demands a capability of the client, and no tool can.
NOT_APPLICABLE = {"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"}


def failures(url: str, folder: Path, revision: str, scenario: str) -> list[str]:
    options = ["--url", url, "--scenario", scenario, "--spec-version", revision, "--output-dir", str(folder)]
    run = subprocess.run(["conformance", "server", *options], capture_output=True, text=True, check=False)
    checks = [check for file in folder.rglob("checks.json") for check in json.loads(file.read_bytes())]
    passed = sum(check["status"] == "SUCCESS" for check in checks)
    print(f"{revision} {scenario}: {passed} checks passed")
    failed = [
        f"{revision} {scenario} {check['id']}: {check.get('errorMessage')}"
        for check in checks
        if check["status"] in ("FAILURE", "WARNING") and check["id"] not in NOT_APPLICABLE
    ]
    return (
        failed if passed else [*failed, f"{revision} {scenario} passed no check:\n{run.stdout}{run.stderr}"]
    )


def main(url: str, folder: str) -> str | None:
    found = [
        failure
        for revision, scenarios in SCENARIOS.items()
        for scenario in scenarios
        for failure in failures(url, Path(folder, revision, scenario), revision, scenario)
    ]
    return "\n".join(found) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
