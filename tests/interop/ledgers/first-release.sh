# shellcheck shell=bash
# Source it after lib.sh.

FIRST_RELEASE=e3eef40
PLAIN_DESK=tests/ledgers/examples/plain-desk.rs

fill_first_release() {
  local source=$SCRATCH/first-release crate apart=()
  mkdir "$1" "$source"
  git archive "$FIRST_RELEASE" | tar -x -C "$source" || fail "this needs the repository's history back to $FIRST_RELEASE"
  mkdir "$source/tests/ledgers/examples"
  cp "$PLAIN_DESK" "$source/tests/ledgers/examples/first-release.rs"
  # The dependencies are shared with today's build. Another profile gives our own crates other file names.
  for crate in contract-macros contract-runtime ledger-tests; do
    apart+=(--config "profile.dev.package.$crate.codegen-units=15")
  done
  (cd "$source" && CARGO_TARGET_DIR=$TARGET cargo build --quiet --locked --workspace --example first-release "${apart[@]}")
  mv "$TARGET/debug/examples/first-release" "$1/plain-desk"
}

# build_first_release: builds a program from the first release, once, and sets CONTRACT_TEST_FIRST_RELEASE to it.
build_first_release() {
  local folder
  folder=$TOOLS/release-$FIRST_RELEASE-$(hash_of "$PLAIN_DESK")
  install_once "$folder" fill_first_release "$folder"
  export CONTRACT_TEST_FIRST_RELEASE=$folder/plain-desk
}
