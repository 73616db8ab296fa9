#!/usr/bin/env bash
# The rig and async-openai examples, against a scripted server and then the local model.
# shellcheck source=../lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
here=tests/interop/frameworks

python_env "$here"
lint_python "$here"
cargo build --quiet --manifest-path examples/frameworks/Cargo.toml --target-dir "$TARGET"

export PROGRAMS=$TARGET/debug
python "$here/test_scripted.py"
start_model_server
python "$here/test_local_model.py"
