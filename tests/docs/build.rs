//! Lists the pages, so that a new one cannot be forgotten.

use std::{env, error::Error, fmt::Write, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../../docs");
    let mut modules = String::new();
    for entry in fs::read_dir("../../docs")? {
        let name = entry?.file_name();
        let Some(page) = name.to_str().and_then(|name| name.strip_suffix(".md")) else { continue };
        let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/{page}.md"))"#);
        writeln!(modules, "#[doc = {text}] mod r#{} {{}}", page.replace('-', "_"))?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("pages.rs"), modules)?)
}
