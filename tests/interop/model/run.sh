#!/usr/bin/env bash
# A real llama.cpp server drives `support-desk chat` and `classify`. Its model is tiny, so this checks the wire formats
# and the loop, not the quality of the answers.
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

build_workspace
start_model_server
ignored_tests client local_model::
cd "$SCRATCH"
unset "${!SUPPORT_DESK_@}"
export SUPPORT_DESK_BASE_URL=$CONTRACT_TEST_MODEL_URL

# desk ARGUMENT...: runs the program, and keeps what it printed in $printed.
desk() {
  echo "\$ support-desk $*"
  printed=$("$TARGET/debug/support-desk" "$@" </dev/null) || fail "it failed after printing: $printed"
  echo "$printed"
}

expect() { grep -Eq "$1" <<<"$printed" || fail "expected a line that matches $1"; }

lookup() {
  desk chat "What is the status of order-1?" "$@"
  expect '^\[ok\] get_order_status .*order-1'
  expect '^agent\| .*shipped'
}

for provider in openai-chat openai-responses anthropic; do
  lookup --provider "$provider"
  lookup --provider "$provider" --no-stream
done

desk chat "Refund 500 cents for order-1." --pause-to run.json
expect '^Refund 500 cents on order-1$'
desk approvals approve "$(sed -n 's/^To allow it: .* //p' <<<"$printed")"
desk chat --resume run.json
expect '^\[ok\] refund_order'
expect '^agent\| '

desk classify "I was charged twice for my order."
expect '^billing: .'
