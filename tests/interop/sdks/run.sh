#!/usr/bin/env bash
# The vendors' SDKs judge exports, output formats and whole requests, offline. `standardwebhooks` judges webhooks.
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
suite=tests/interop/sdks

python_env "$suite"
node_env "$suite"
lint_python "$suite"
lint_typescript "$suite"

build_workspace
ignored_tests wire traffic::
python -B "$suite/check.py" "$TARGET/debug/support-desk" "$TARGET/debug/examples/sdk_samples"
ignored_tests client webhooks::
