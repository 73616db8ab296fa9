# shellcheck shell=bash
# What the interop suites share. Source it first; it moves to the repository's root.
#
# Tools are installed once under $TOOLS. Servers listen on 127.0.0.1 only, and stop when the suite ends.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
TOOLS=${CONTRACT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/contract-runtime/tools}
# shellcheck disable=SC2034 # The suites use it.
TARGET=${CARGO_TARGET_DIR:-$ROOT/target}
SCRATCH=$(mktemp -d)
mkdir -p "$TOOLS"
cd "$ROOT"

exit_steps=()
run_exit_steps() {
  for step in "${exit_steps[@]}"; do eval "$step" || true; done
  rm -rf "$SCRATCH"
}
trap run_exit_steps EXIT

# on_exit COMMAND...: runs the command when the suite ends, the latest first.
on_exit() { exit_steps=("$(printf '%q ' "$@")" "${exit_steps[@]}"); }

fail() {
  echo "error: $*" >&2
  exit 1
}

free_port() { python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }

# install_once FOLDER COMMAND...: fills the folder with the command, unless that was done before.
install_once() {
  local folder=$1
  shift
  (
    flock 9
    [[ -e $folder/.complete ]] && exit
    rm -rf "$folder"
    "$@" >&2
    touch "$folder/.complete"
  ) 9>"$folder.lock"
}

hash_of() { cat "$@" | sha256sum | cut -c1-12; }

# debian_packages NAME...: installs those that are missing.
debian_packages() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" apt-get -o DPkg::Lock::Timeout=600 install -qq -y --no-install-recommends "$@" >&2
}

# conda_env NAME SPEC...: installs programs from conda-forge, and sets CONDA_BIN to their folder.
conda_env() {
  local folder
  folder=$TOOLS/$1-$(hash_of <<<"$*")
  shift
  [[ -e $folder/.complete ]] || command -v micromamba >/dev/null || fail "install micromamba, which provides $*"
  install_once "$folder" micromamba create -q -y -p "$folder" -c conda-forge "$@"
  CONDA_BIN=$folder/bin
}

fill_python_env() {
  python3 -m venv "$1"
  "$1/bin/pip" install -q --disable-pip-version-check -r "$2" ruff==0.17.8 mypy==2.5.0
}

# python_env FOLDER: puts a Python with FOLDER/requirements.txt, ruff and mypy on the PATH.
python_env() {
  local folder
  folder=$TOOLS/python-$(hash_of "$1/requirements.txt")
  install_once "$folder" fill_python_env "$folder" "$1/requirements.txt"
  PATH=$folder/bin:$PATH
}

# lint_python FOLDER: after python_env.
lint_python() {
  ruff check --no-cache --config "$ROOT/tests/interop/ruff.toml" "$1"
  ruff format --no-cache --check --config "$ROOT/tests/interop/ruff.toml" "$1"
  mypy --strict --cache-dir "$(dirname "$(command -v mypy)")/../mypy-cache" "$1"
}

fill_node_env() {
  mkdir "$1"
  cp "$2/package.json" "$1"
  (cd "$1" && npm install --silent --no-audit --no-fund --no-package-lock)
}

# node_env FOLDER: puts Node 22, which runs TypeScript as it is, and FOLDER/package.json's programs on the PATH.
node_env() {
  conda_env node 'nodejs=22'
  PATH=$CONDA_BIN:$PATH
  local folder
  folder=$TOOLS/npm-$(hash_of "$1/package.json")
  install_once "$folder" fill_node_env "$folder" "$1"
  ln -sfn "$folder/node_modules" "$1/node_modules"
  PATH=$folder/node_modules/.bin:$PATH
}

# lint_typescript FOLDER: after node_env.
lint_typescript() {
  (cd "$1" && biome lint --error-on-warnings ./*.ts)
  tsc --project "$1"
}

need_test_data() {
  [[ -d ${CONTRACT_TEST_DATA:-} ]] || fail "set CONTRACT_TEST_DATA to the public test data (see CONTRIBUTING.md)"
}

# build_workspace: builds programs and examples into $TARGET/debug. `cargo build` would not reuse what the tests built.
build_workspace() { cargo test --quiet --locked --workspace --no-run; }

# build_programs_of TEST...: the same, for only the programs of the packages that have these test binaries.
build_programs_of() { cargo test --quiet --locked --workspace --no-run "${@/#/--test=}"; }

# ignored_tests BINARY [ARGUMENT...]: runs the ignored tests of one test binary.
ignored_tests() { cargo test --quiet --locked --workspace --test "$1" -- --ignored "${@:2}"; }

# start_model_server: starts llama.cpp with a small model, and sets CONTRACT_TEST_MODEL_URL (it ends in /v1).
start_model_server() {
  local port
  port=$(free_port)
  "$ROOT/examples/local-model/serve" --install-only
  "$ROOT/examples/local-model/serve" --port "$port" >"$SCRATCH/model.log" 2>&1 &
  on_exit kill $!
  curl --silent --fail --retry 120 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$port/health" >/dev/null ||
    fail "the model server did not start: $(tail "$SCRATCH/model.log")"
  export CONTRACT_TEST_MODEL_URL=http://127.0.0.1:$port/v1
}
