//! The checker and the canonical form against their standards' own test data.

mod json_schema;
mod mcp_tools;
mod rfc8785;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

/// The JSON files in a folder of the public test data, in order of name.
fn json_files(folder: &str) -> Vec<PathBuf> {
    let root = env::var_os("CONTRACT_TEST_DATA").expect("CONTRACT_TEST_DATA names the public test data");
    let entries = fs::read_dir(Path::new(&root).join(folder)).expect(folder);
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    assert!(!files.is_empty(), "{folder} has no JSON files");
    files
}
