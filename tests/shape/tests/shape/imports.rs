//! Follows each path through re-exports to the file that defines what it names.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    path::Path,
};

use crate::source::{File, Segments, read_crate};

pub struct Imports {
    files: BTreeMap<Segments, File>,
    /// For each file, the other files whose items it uses or re-exports.
    pub of_file: BTreeMap<Segments, BTreeSet<Segments>>,
    /// Paths such as `crate::Toolbox`, which hide the layer that they come from, each with its file.
    pub through_root: BTreeSet<(Segments, String)>,
}

impl Imports {
    pub fn of_crate(folder: &Path) -> Self {
        let mut imports =
            Self { files: read_crate(folder), of_file: BTreeMap::new(), through_root: BTreeSet::new() };
        for (module, file) in &imports.files {
            let mut imported = BTreeSet::new();
            for path in &file.paths {
                imported.extend(imports.definer(module, path));
                let (start, rest) = start_of(module, path);
                if let ([], [name, ..]) = (start.as_slice(), rest)
                    && !module.is_empty()
                    && !imports.files.contains_key(&rest[..1])
                {
                    imports.through_root.insert((module.clone(), name.clone()));
                }
            }
            imported.remove(module);
            imports.of_file.insert(module.clone(), imported);
        }
        imports
    }

    /// The file that defines what `path` names in `module`. It is `None` for another crate's item.
    fn definer(&self, module: &[String], path: &[String]) -> Option<Segments> {
        let (mut here, rest) = start_of(module, path);
        for (index, name) in rest.iter().enumerate() {
            let file = self.files.get(&here)?;
            let child = [here.as_slice(), std::slice::from_ref(name)].concat();
            if self.files.contains_key(&child) {
                here = child;
            } else if let Some(source) = file.named.get(name).filter(|source| source[0] != *name) {
                return self.definer(&here, &[source.as_slice(), &rest[index + 1..]].concat());
            } else {
                return self.through_glob(&here, name).or(Some(here));
            }
        }
        Some(here)
    }

    fn through_glob(&self, module: &[String], name: &String) -> Option<Segments> {
        for glob in &self.files[module].globs {
            let Some(source) = self.definer(module, glob).filter(|source| source != module) else { continue };
            if self.files[&source].named.contains_key(name) || self.files[&source].words.contains(name) {
                return self.definer(&source, std::slice::from_ref(name));
            }
        }
        None
    }

    /// The shortest circle through each file that is in one. Each starts at its first file by name.
    pub fn circles(&self) -> BTreeSet<Vec<Segments>> {
        let mut circles = BTreeSet::new();
        for start in self.of_file.keys() {
            let (mut trails, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
            while let Some(mut trail) = trails.pop_front() {
                let imported = &self.of_file[trail[trail.len() - 1]];
                if imported.contains(start) {
                    let first = (0..trail.len()).min_by_key(|&index| trail[index]).unwrap();
                    trail.rotate_left(first);
                    circles.insert(trail.into_iter().cloned().collect());
                    break;
                }
                for next in imported.iter().filter(|&next| seen.insert(next)) {
                    trails.push_back([trail.as_slice(), &[next]].concat());
                }
            }
        }
        circles
    }
}

/// The module that `crate`, `self` and `super` lead to, and the rest of the path.
fn start_of<'path>(module: &[String], mut path: &'path [String]) -> (Segments, &'path [String]) {
    let mut here = module.to_vec();
    while let [first, rest @ ..] = path {
        match first.as_str() {
            "crate" => here.clear(),
            "super" => drop(here.pop()),
            "self" => {}
            _ => break,
        }
        path = rest;
    }
    (here, path)
}
