//! The manual stays short, and each link between the repository's pages leads somewhere.

use std::{
    fs,
    path::{Path, PathBuf},
};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const MOST_PAGES: usize = 16;
const MOST_WORDS: usize = 25_000;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

fn pages_under(folder: &Path) -> Vec<PathBuf> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        let (kind, name) = (entry.file_type().unwrap(), entry.file_name());
        // Pages under `src` are rustdoc, which checks its own links.
        let is_skipped = name.to_string_lossy().starts_with('.') || name == "target" || name == "src";
        if kind.is_dir() && !is_skipped {
            pages.extend(pages_under(&entry.path()));
        } else if kind.is_file() && is_page(&entry.path()) {
            pages.push(entry.path());
        }
    }
    pages
}

/// The anchors that GitHub gives to the headings of a page.
fn anchors(page: &Path) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), String::new());
    for event in Parser::new(&fs::read_to_string(page).unwrap()) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading.push_str(&text),
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|character| character.is_alphanumeric() || " -_".contains(character));
                anchors.push(heading.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn links(text: &str) -> Vec<String> {
    let mut links = Vec::new();
    for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
        if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            && !dest_url.contains("://")
        {
            links.push(dest_url.into_string());
        }
    }
    links
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|known| known == anchor))
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let readme = root().join("README.md");
    assert!(leads_somewhere(&readme, "docs/concepts.md#outcomes"));
    assert!(!leads_somewhere(&readme, "docs/concepts.md#outcome"));
    assert!(!leads_somewhere(&readme, "docs/concept.md"));

    let mut dead = Vec::new();
    for page in pages_under(&root()) {
        for link in links(&fs::read_to_string(&page).unwrap()) {
            if !leads_somewhere(&page, &link) {
                dead.push(format!("{}: {link}", page.strip_prefix(root()).unwrap().display()));
            }
        }
    }
    assert!(dead.is_empty(), "{dead:#?}");
}

#[test]
fn the_manual_is_short_and_the_readme_lists_all_of_it() {
    let pages = pages_under(&root().join("docs"));
    assert!((1..=MOST_PAGES).contains(&pages.len()), "the manual has {} pages", pages.len());

    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let mut words = readme.split_whitespace().count();
    for page in &pages {
        words += fs::read_to_string(page).unwrap().split_whitespace().count();
        let link = format!("docs/{}", page.file_name().unwrap().display());
        assert!(links(&readme).contains(&link), "the README does not link to {link}");
    }
    assert!(words <= MOST_WORDS, "the manual and the README have {words} words");
}
