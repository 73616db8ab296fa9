//! Each `Type::member` and `function()` that the manual's prose names is in the library's source.
//!
//! The source is read as text, in the layout that rustfmt gives it.

use std::{collections::HashSet, fs, path::Path};

/// Types of other crates: the standard library, `serde_json`, `rmcp` and `rig`.
const FOREIGN_TYPES: &[&str] = &["Duration", "Value", "CallToolResult", "ToolRoute", "ToolExecutionError"];

/// Options of attributes, a function of the AI SDK, and the tools that docs/toolbox.md makes up.
const NO_FUNCTIONS: &[&str] = &["inner", "refund_order", "run_sql", "sendMessage"];

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_word(character)).filter(|word| !word.is_empty())
}

fn is_capital(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// Adds `name` for each function, and `Type::name` for each method, variant and constant.
fn add_names(source: &str, names: &mut HashSet<String>) {
    let (mut owners, mut declared, mut capitals) = (Vec::new(), HashSet::new(), HashSet::new());
    for line in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
        let line: Vec<_> = words(line).collect();
        if let ["impl", header @ ..] | ["pub", "trait" | "enum" | "struct", header @ ..] = line.as_slice() {
            owners = header.iter().copied().filter(|word| is_capital(word)).collect();
            declared.extend(owners.iter().copied());
        }
        if let Some([_, name]) = line.windows(2).find(|pair| pair[0] == "fn") {
            names.insert((*name).to_owned());
            names.extend(owners.iter().map(|owner| format!("{owner}::{name}")));
        }
        capitals.extend(line.into_iter().filter(|word| is_capital(word)));
    }
    // Macros declare some of these, so it is enough that they are in the type's file.
    for owner in declared {
        names.extend(capitals.iter().map(|member| format!("{owner}::{member}")));
    }
}

fn add_folder(folder: &Path, names: &mut HashSet<String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            add_folder(&path, names);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            add_names(&fs::read_to_string(path).unwrap(), names);
        }
    }
}

/// The names between backticks in `page` that are not `known`. Blocks of code are compiled, and so left out.
fn unknown_names(page: &str, known: &HashSet<String>) -> Vec<String> {
    let prose: String = page.split("```").step_by(2).collect();
    let mut unknown = Vec::new();
    for span in prose.split('`').skip(1).step_by(2).filter(|span| !span.starts_with("#[")) {
        for piece in span.split_inclusive(|character| !is_in_word(character) && character != ':') {
            let path = piece.trim_end_matches(|character| !is_in_word(character));
            let name = match path.rsplit("::").collect::<Vec<_>>()[..] {
                [_, owner, ..] if FOREIGN_TYPES.contains(&owner) => continue,
                [member, owner, ..] if is_capital(owner) => format!("{owner}::{member}"),
                [name, ..] if piece.ends_with('(') && name.starts_with(char::is_lowercase) => name.to_owned(),
                _ => continue,
            };
            if !known.contains(&name) && !NO_FUNCTIONS.contains(&name.as_str()) {
                unknown.push(name);
            }
        }
    }
    unknown
}

#[test]
fn the_manual_names_only_what_the_library_has() {
    let (root, mut known) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), HashSet::new());
    add_folder(&root.join("contract-runtime/src"), &mut known);
    let sample = "`ModelError::provider_code()`, `ModelError::code()`, `run.end().cod()` and `End::Pause`";
    assert_eq!(unknown_names(sample, &known), ["ModelError::code", "cod", "End::Pause"]);

    let mut faults = Vec::new();
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.chain([root.join("README.md")]) {
        if page.extension().is_some_and(|extension| extension == "md") {
            for name in unknown_names(&fs::read_to_string(&page).unwrap(), &known) {
                faults.push(format!("{}: {name}", page.strip_prefix(&root).unwrap().display()));
            }
        }
    }
    assert!(faults.is_empty(), "the library has no such names: {faults:#?}");
}
