//! The shape that docs/architecture.md draws: imports go downwards, and never in a circle.

mod imports;
mod source;

use std::{fs, path::Path};

use imports::Imports;

/// From the bottom up. A module may import from the rows before its own.
const RUNTIME_LAYERS: &[&[&str]] = &[
    &["schema"],
    &["tool"],
    &["private", "approval", "provider"],
    &["toolbox", "http"],
    &["agent", "lock", "mcp", "mcp_client", "web"],
    &["testing", "inbox", "ai_sdk"],
    &["eval"],
];

const MACRO_LAYERS: &[&[&str]] =
    &[&["errors", "syntax", "types"], &["conditional"], &["model"], &["check", "expand"], &["attribute"]];

fn faults(folder: &Path, layers: &[&[&str]]) -> Vec<String> {
    let imports = Imports::of_crate(folder);
    let layer = |module: &str| layers.iter().position(|row| row.contains(&module));
    let mut faults = Vec::new();
    for (file, imported) in &imports.of_file {
        let Some(own) = file.first() else { continue };
        if layer(own).is_none() {
            faults.push(format!("{own} has no layer"));
        }
        for other in imported {
            if other.first().is_some_and(|top| top != own && layer(top) >= layer(own)) {
                faults.push(format!(
                    "{} imports {}, which is not below it",
                    file.join("::"),
                    other.join("::")
                ));
            }
        }
    }
    for (file, name) in &imports.through_root {
        faults.push(format!("{} imports {name} through the crate's root", file.join("::")));
    }
    for circle in imports.circles() {
        let files: Vec<_> = circle.iter().map(|file| file.join("::")).collect();
        faults.push(format!("a circle: {}", files.join(" -> ")));
    }
    faults
}

#[test]
fn the_published_crates_import_downwards_only() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut found = faults(&root.join("contract-runtime/src"), RUNTIME_LAYERS);
    found.extend(faults(&root.join("contract-macros/src"), MACRO_LAYERS));
    assert!(found.is_empty(), "{} faults:\n{}", found.len(), found.join("\n"));
}

#[test]
fn each_kind_of_fault_is_found_behind_re_exports_and_in_code() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("high")).unwrap();
    for (name, text) in [
        ("lib.rs", "mod high; mod low; mod stray; pub use low::Low;"),
        ("low.rs", "pub struct Low; fn up() { println!(\"{}\", crate::high::ONE); }"),
        ("stray.rs", ""),
        ("high/mod.rs", "mod one; mod two; mod three; pub use one::*; pub use two::TWO as SECOND;"),
        ("high/one.rs", "use super::SECOND; pub const ONE: u8 = 1; mod tests { use super::ONE; }"),
        ("high/two.rs", "use super::{one::{self}}; pub(super) const TWO: u8 = one::ONE;"),
        ("high/three.rs", "use std::fmt; use crate::Low;"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(
        faults(folder.path(), &[&["low"], &["high"]]),
        [
            "low imports high::one, which is not below it",
            "stray has no layer",
            "high::three imports Low through the crate's root",
            "a circle: high::one -> high::two",
        ]
    );
}
