#!/usr/bin/env bash
# The JSON Schema Test Suite, the RFC 8785 vectors, the argument tests under `arbitrary_precision`, and the tests of
# money under the serde features of its crates.
# shellcheck source=../lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

need_test_data
ignored_tests conformance --nocapture

# Starting from the workspace's lock file tests the same versions, and reuses what is already built.
cp Cargo.lock tests/interop/schema/
cargo test --quiet --manifest-path tests/interop/schema/Cargo.toml --target-dir "$TARGET"
cargo test --quiet --manifest-path tests/interop/schema/Cargo.toml --target-dir "$TARGET" --test money --features floats
