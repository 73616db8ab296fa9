#!/usr/bin/env bash
# The official servers stand behind the gateway, and the official clients drive it. The conformance suite judges its client.
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
suite=$ROOT/tests/interop/gateway

python_env "$suite"
node_env "$suite"
lint_python "$suite"
lint_typescript "$suite"
build_programs_of gateway mcp

export GATEWAY=$TARGET/debug/gateway
unset GATEWAY_CONFIG GATEWAY_KEY GATEWAY_LEDGER
python -B "$suite/client.py" "$SCRATCH"
node "$suite/client.ts" "$SCRATCH"
python -B "$suite/conformance.py" "$TARGET/debug/mcp-fixture --client" "$SCRATCH/conformance"
