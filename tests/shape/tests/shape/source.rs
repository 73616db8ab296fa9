//! Reads a crate's files, and notes the paths that each one writes.

use std::{collections::BTreeMap, fs, path::Path};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Item, UseTree};

/// The segments of a path. As the name of a module it starts at the crate's root, which is empty.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct File {
    /// What `use` brings in at the top of the file, by the name that it gives.
    pub named: BTreeMap<String, Segments>,
    /// The modules that it takes whole, with `*`.
    pub globs: Vec<Segments>,
    /// Every path, in a `use` or in the code.
    pub paths: Vec<Segments>,
    /// Every word, to tell which module a name comes from through a `*`.
    pub words: Vec<String>,
}

pub fn read_crate(folder: &Path) -> BTreeMap<Segments, File> {
    let mut files = BTreeMap::new();
    read_folder(folder, &[], &mut files);
    files
}

fn read_folder(folder: &Path, module: &[String], files: &mut BTreeMap<Segments, File>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let mut child = module.to_vec();
        if !matches!(stem, "lib" | "mod") {
            child.push(stem.to_owned());
        }
        if path.is_dir() {
            read_folder(&path, &child, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.insert(child, read_file(&fs::read_to_string(&path).unwrap()));
        }
    }
}

fn read_file(text: &str) -> File {
    let mut file = File::default();
    for item in syn::parse_file(text).unwrap().items {
        let Item::Use(item) = item else { continue };
        for (name, path) in leaves(&item.tree, &[]) {
            if name == "*" {
                file.globs.push(path);
            } else {
                file.named.insert(name, path);
            }
        }
    }
    scan(text.parse().unwrap(), false, &mut file);
    file
}

/// Each name that a `use` gives, with its path.
fn leaves(tree: &UseTree, prefix: &[String]) -> Vec<(String, Segments)> {
    let with = |last: &syn::Ident| {
        let mut path = prefix.to_vec();
        if last != "self" || prefix.is_empty() {
            path.push(last.to_string());
        }
        path
    };
    match tree {
        UseTree::Path(step) => leaves(&step.tree, &with(&step.ident)),
        UseTree::Name(leaf) => vec![(with(&leaf.ident).pop().unwrap(), with(&leaf.ident))],
        UseTree::Rename(leaf) => vec![(leaf.rename.to_string(), with(&leaf.ident))],
        UseTree::Glob(_) => vec![("*".to_owned(), prefix.to_vec())],
        UseTree::Group(group) => group.items.iter().flat_map(|tree| leaves(tree, prefix)).collect(),
    }
}

/// Works on tokens, so that paths inside macros count too. In an inline module, `super` is the file itself.
fn scan(tokens: TokenStream, in_inline_module: bool, file: &mut File) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut rest = tokens.as_slice();
    while let [first, after @ ..] = rest {
        let mut paths = Vec::new();
        rest = match (first, after) {
            (TokenTree::Ident(word), [TokenTree::Group(scope), after @ ..])
                if word == "pub" && scope.delimiter() == Delimiter::Parenthesis =>
            {
                after
            }
            (TokenTree::Ident(word), [_, TokenTree::Group(body), after @ ..]) if word == "mod" => {
                scan(body.stream(), true, file);
                after
            }
            (TokenTree::Ident(word), _) if word == "use" => {
                let mut parts = after.splitn(2, |token| is_mark(token, ';'));
                if let Ok(tree) = syn::parse2(parts.next().unwrap().iter().cloned().collect()) {
                    paths.extend(leaves(&tree, &[]).into_iter().map(|(_, path)| path));
                    parts.next().unwrap_or_default()
                } else {
                    after
                }
            }
            (TokenTree::Ident(word), _) => {
                let (mut path, mut after) = (vec![word.to_string()], after);
                while let [one, two, TokenTree::Ident(next), more @ ..] = after
                    && is_mark(one, ':')
                    && is_mark(two, ':')
                {
                    path.push(next.to_string());
                    after = more;
                }
                file.words.push(word.to_string());
                paths.extend((path.len() > 1).then_some(path));
                after
            }
            (TokenTree::Group(group), _) => {
                scan(group.stream(), in_inline_module, file);
                after
            }
            _ => after,
        };
        for mut path in paths {
            if in_inline_module && path[0] == "super" {
                "self".clone_into(&mut path[0]);
            }
            file.paths.push(path);
        }
    }
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}
