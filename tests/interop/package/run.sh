#!/usr/bin/env bash
# Packages both crates. A crate outside the checkout then uses the library, from those packages and from git.
# shellcheck source=../lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# Cargo takes one version of a package to have one content, so it would reuse what an earlier run left in two places:
# - It unpacks contract-macros into its home folder, under a name made from the target folder's path. The link gives
#   that folder a new path in each run.
# - It keeps compiled crates. So ours are cleaned before each build, and only their dependencies are reused.
mkdir -p "$TARGET/packaged"
ln -s "$(realpath "$TARGET/packaged")" "$SCRATCH/target"
export CARGO_TARGET_DIR=$SCRATCH/target CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
exec 9>"$TARGET/packaged.lock"
flock 9
both=(--package contract-macros --package contract-runtime)

version=$(cargo pkgid contract-runtime | sed 's/.*[#@]//')
tested=$(rustc --version | cut -d' ' -f2 | cut -d. -f1,2)

rm -rf "$CARGO_TARGET_DIR/package"
cargo clean --quiet "${both[@]}"
cargo package --quiet --locked --allow-dirty "${both[@]}"

for crate in contract-macros contract-runtime; do
  folder=$SCRATCH/$crate
  mkdir "$folder"
  tar --extract --strip-components 1 --directory "$folder" --file "$CARGO_TARGET_DIR/package/$crate-$version.crate"
  diff --recursive "$crate/src" "$folder/src" || fail "the package $crate does not hold today's sources"
  for file in LICENSE-APACHE LICENSE-MIT "$crate/README.md"; do cmp "$file" "$folder/$(basename "$file")"; done
  for key in description documentation readme keywords categories license rust-version; do
    grep --quiet "^$key = " "$folder/Cargo.toml" || fail "the package $crate has no $key"
  done
  grep --quiet --line-regexp --fixed-strings '[package.metadata.docs.rs]' "$folder/Cargo.toml" ||
    fail "the package $crate has no settings for docs.rs"
  grep --quiet --line-regexp --fixed-strings "rust-version = \"$tested\"" "$folder/Cargo.toml" ||
    fail "this is Rust $tested; run the suite with the rust-version of $crate, so that it is tested"
done

# use_library NAME SOURCE ORIGIN [PATCH]: runs main.rs with the library from SOURCE. Both crates must come from ORIGIN.
use_library() (
  mkdir -p "$SCRATCH/$1/src"
  cd "$SCRATCH/$1"
  cp "$ROOT/tests/interop/package/main.rs" src
  cp "$ROOT/Cargo.lock" .
  cat >Cargo.toml <<TOML
[package]
name = "user"
edition = "2024"

[dependencies]
contracts = { package = "contract-runtime", $2 }
tokio = { version = "1", features = ["macros", "rt"] }

[patch.crates-io]
${4:-}
TOML
  tree=$(cargo tree --quiet --prefix none --edges normal)
  [[ $(grep '^contract-' <<<"$tree" | grep --count --fixed-strings "($3") == 2 ]] || fail "not from $3: $tree"
  cargo clean --quiet "${both[@]}" --package user
  cargo run --quiet
  echo "a read, an approved write and an allowed one ran $1"
)

use_library from-packages "path = \"$SCRATCH/contract-runtime\"" "$SCRATCH/contract-" \
  "contract-macros = { path = \"$SCRATCH/contract-macros\" }"

url=$(python3 -c 'import pathlib; print(pathlib.Path.cwd().as_uri())')
head=$(git rev-parse HEAD)
use_library from-git "git = \"$url\", rev = \"$head\"" "$url?rev=$head"
