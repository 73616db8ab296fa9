#!/usr/bin/env bash
# The official MCP clients and conformance suite judge the server, and the protocol's schemas judge its messages.
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
suite=$ROOT/tests/interop/mcp

need_test_data
python_env "$suite"
node_env "$suite"
lint_python "$suite"
lint_typescript "$suite"
build_programs_of desk mcp

# start_fixture VARIABLE OPTION...: serves HTTP, and exports the URL.
start_fixture() {
  mkfifo "$SCRATCH/$1"
  "$FIXTURE" --http "${@:2}" >"$SCRATCH/$1" 2>>"$SCRATCH/fixture.log" &
  on_exit kill $!
  read -r "${1?}" <"$SCRATCH/$1"
  export "${1?}"
}

export FIXTURE=$TARGET/debug/mcp-fixture DESK=$TARGET/debug/support-desk TAP=$suite/tap.py
export TRANSCRIPTS=$SCRATCH/transcripts
unset SUPPORT_DESK_LEDGER
mkdir "$TRANSCRIPTS"
start_fixture PLAIN_URL
start_fixture FORM_URL --form

python -B "$suite/client.py"
node "$suite/clients.ts"
python -B "$suite/validate.py" "$CONTRACT_TEST_DATA/mcp" "$TRANSCRIPTS"
python -B "$suite/conformance.py" "$FORM_URL/mcp" "$SCRATCH/conformance"
