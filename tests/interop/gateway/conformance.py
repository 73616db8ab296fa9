"""Runs the official conformance suite's client scenarios that apply: conformance.py COMMAND FOLDER

The client has no OAuth or skills, and answers no request for input. So the scenarios for those do not
apply, sep-2322-client-request-state among them.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SCENARIOS = {
    "2025-06-18": ["tools_call"],
    "2025-11-25": ["initialize", "tools_call", "sse-retry", "json-schema-2020-12-preservation"],
    "2026-07-28": [
        "tools_call",
        "request-metadata",
        "http-standard-headers",
        "http-custom-headers",
        "http-invalid-tool-headers",
        "json-schema-ref-no-deref",
        "json-schema-2020-12-preservation",
    ],
}


def passes(command: str, folder: Path, revision: str, scenario: str) -> bool:
    options = ["--command", command, "--scenario", scenario, "--spec-version", revision, "-o", str(folder)]
    run = subprocess.run(["conformance", "client", *options], capture_output=True, text=True, check=False)
    statuses = [
        check["status"] for file in folder.rglob("checks.json") for check in json.loads(file.read_bytes())
    ]
    print(f"{revision} {scenario}: {statuses.count('SUCCESS')} checks passed")
    if run.returncode == 0 and "SUCCESS" in statuses and not {"FAILURE", "WARNING"} & set(statuses):
        return True
    print(run.stdout, run.stderr, file=sys.stderr)
    return False


def main(command: str, folder: str) -> int:
    with ThreadPoolExecutor(2) as pool:
        runs = [
            pool.submit(passes, command, Path(folder, revision, scenario), revision, scenario)
            for revision, scenarios in SCENARIOS.items()
            for scenario in scenarios
        ]
    return 0 if all(run.result() for run in runs) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
