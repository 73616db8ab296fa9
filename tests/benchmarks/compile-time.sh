#!/usr/bin/env bash
# Compares the compile time of an empty program, and of 100 tools, with that under serde and schemars alone.
# It prints CPU seconds, which other work on the machine disturbs less than elapsed time.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset CARGO_TARGET_DIR RUSTC_WRAPPER
export CARGO_INCREMENTAL=0
TIMEFORMAT='%U %S'

# Prints 100 tools. $1 is `derives` or `tools`. $2 is `reads`, or `writes`, which adds a serde default and four hooks.
generate() {
    local default='' options=read approved='' hooks='' index
    if [[ $2 == writes ]]; then
        default='#[serde(default)]'
        approved='_: &contract_runtime::Approved,'
        options='write, authorize = owns(id).await?, validate = owns(id).await.map(drop),
            preview = format!("Take {count} of {id}"), target = id'
        hooks='owns(&id).await?; owns(&id).await.map(drop)?; drop(format!("Take {count} of {id}"));'
    fi
    local fields="/** The id. */ id: String, $default #[schemars(range(max = 100))] count: u32, note: Option<String>"
    echo 'pub async fn owns(id: &str) -> std::io::Result<bool> { Ok(id.is_empty()) }'
    for index in $(seq 100); do
        if [[ $1 == derives ]]; then
            echo "#[derive(serde::Deserialize, schemars::JsonSchema)] pub struct Arguments$index { $fields }
                /** Find. */ pub async fn tool_$index(Arguments$index { id, count, note }: Arguments$index)
                -> std::io::Result<u32> { $hooks drop((id, note)); Ok(count) }"
        else
            echo "/** Find. */ #[contract_runtime::tool($options)] pub async fn tool_$index($approved $fields)
                -> std::io::Result<u32> { drop((id, note)); Ok(count) }"
        fi
    done
    if [[ $1 == tools ]]; then
        echo 'pub fn toolbox(approvals: contract_runtime::Approvals) -> Option<contract_runtime::Toolbox> {
            contract_runtime::Toolbox::builder().approvals(approvals)'
        printf '.tool::<tool_%d>()\n' $(seq 100)
        echo '.build().ok() }'
    fi
}

# The CPU seconds of a cargo command in the crate $1.
seconds() {
    { time (cd "$work/$1" && cargo "$2" --quiet 2>&3); } 3>&2 2>&1 | awk '{ print $1 + $2 }'
}

# The least of three checks of the crate $1 alone, holding the tools $2.
check() {
    for _ in warm-up 1 2 3; do
        generate "$1" "$2" >"$work/$1/src/lib.rs"
        seconds "$1" check
    done | tail -3 | sort -n | head -1
}

sum() { awk -v first="$1" -v second="$2" 'BEGIN { print first + second }'; }

report() {
    awk -v what="$1" -v derives="$2" -v tools="$3" \
        'BEGIN { printf "%-26s derives %6.2f s   tools %6.2f s   ratio %.2f\n", what, derives, tools, tools / derives }'
}

for crate in derives tools; do
    mkdir -p "$work/$crate/src"
    {
        printf '[package]\nname = "%s"\nedition = "2024"\n[workspace]\n[dependencies]\n' $crate
        printf 'schemars = "1"\nserde = { version = "1", features = ["derive"] }\nserde_json = "1"\n'
        if [[ $crate == tools ]]; then echo "contract-runtime.path = '$root/contract-runtime'"; fi
    } >"$work/$crate/Cargo.toml"
    cp "$root/Cargo.lock" "$work/$crate"
    touch "$work/$crate/src/lib.rs"
    (cd "$work/$crate" && cargo fetch --quiet)
done

derives=$(seconds derives build)
tools=$(seconds tools build)
report 'cold build, empty' "$derives" "$tools"
for crate in derives tools; do generate $crate reads >"$work/$crate/src/lib.rs"; done
report 'cold build, 100 reads' "$(sum "$derives" "$(seconds derives build)")" "$(sum "$tools" "$(seconds tools build)")"
for kind in reads writes; do
    derives=$(check derives $kind)
    tools=$(check tools $kind)
    report "check, 100 $kind" "$derives" "$tools"
done
