#!/usr/bin/env bash
# The AI SDK's own client, in versions 6 and 7, judges the chat stream. Its posts go to two replicas in turn.
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
suite=$ROOT/tests/interop/ai-sdk

node_env "$suite"
lint_typescript "$suite"
(cd examples/support-desk/src/page && biome lint --error-on-warnings chat.js)
build_programs_of web

export SHOP_WORLD=$SCRATCH/world SHOP_REPLICAS=
mkdir "$SHOP_WORLD"
for replica in 1 2; do
  mkfifo "$SCRATCH/replica-$replica"
  "$TARGET/debug/web-fixture" "sqlite://$SCRATCH/ledger.db" https://shop.test "$SHOP_WORLD" >"$SCRATCH/replica-$replica" &
  on_exit kill $!
  read -r address <"$SCRATCH/replica-$replica"
  SHOP_REPLICAS+="http://$address "
done

node --test --test-reporter=spec "$suite/chat.test.ts"
