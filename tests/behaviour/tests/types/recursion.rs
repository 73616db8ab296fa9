use serde_json::json;

use crate::support::{One, assert_refused, closed, exact_root, parse, types};

types! {
    struct Task { subtasks: Vec<Task> }
    struct Folder { owner: Option<Box<User>> }
    struct User { folders: Vec<Folder> }
}

#[test]
fn a_recursive_root_refers_to_itself() {
    assert_eq!(exact_root::<Task>(), closed(json!({"subtasks": {"type": "array", "items": {"$ref": "#"}}})));
}

#[test]
fn only_the_type_that_closes_a_cycle_stays_a_definition() {
    let schema = exact_root::<One<Folder>>();
    assert_eq!(schema["properties"]["v"], json!({"$ref": "#/$defs/Folder"}));
    assert_eq!(schema["$defs"].as_object().unwrap().len(), 1);
}

#[test]
fn a_reference_keeps_its_description_without_siblings() {
    types! {
        struct Plan {
            /// The first thing to do.
            first: Task,
        }
    }
    let expected = json!({"description": "The first thing to do.", "anyOf": [{"$ref": "#/$defs/Task"}]});
    assert_eq!(exact_root::<Plan>()["properties"]["first"], expected);
}

#[test]
fn a_tagged_variant_may_wrap_a_recursive_struct() {
    types! {
        #[serde(tag = "op")]
        enum Filter { All(Group), Is { name: String } }
        struct Group { of: Vec<Filter> }
    }
    exact_root::<Group>();
    exact_root::<One<Filter>>();
    assert!(parse::<Group>(json!({"of": [{"op": "All", "of": [{"op": "Is", "name": "a"}]}]})).is_some());
}

#[test]
fn an_untagged_enum_may_hold_itself_in_a_list() {
    types! {
        #[serde(untagged)]
        enum Tree { Leaf(u8), Branch(Vec<Tree>) }
    }
    exact_root::<One<Tree>>();
}

#[test]
fn a_type_that_is_its_own_alternative_is_refused() {
    types! {
        #[serde(untagged)]
        enum Loop { Again(Box<Loop>), End(u8) }
    }
    assert_refused::<Loop>("v", "never ends");
}

#[test]
fn a_recursive_newtype_list_is_refused_since_its_constraints_are_lost() {
    types! {
        struct Forest(Vec<Tree>);
        struct Tree { #[schemars(length(max = 1))] children: Forest }
    }
    assert_refused::<Forest>("v[].children", "use the `Vec` directly");
    assert_eq!(exact_root::<Tree>()["properties"]["children"]["maxItems"], 1);
}

#[test]
fn an_untagged_enum_that_would_read_its_children_twice_at_each_level_is_refused() {
    types! {
        #[serde(untagged)]
        enum Chain { Add { next: Box<Chain>, add: u8 }, Mul { next: Box<Chain>, mul: u8 }, End(u8) }
        #[serde(untagged)]
        enum Indirect { Add { next: Link, add: u8 }, Mul { next: Link, mul: u8 } }
        struct Link { all: Vec<Indirect> }
        #[serde(untagged)]
        enum Named { Add { of: Vec<Named>, op: Add }, Mul { of: Vec<Named>, op: Mul } }
        enum Add { Add }
        enum Mul { Mul }
    }
    assert_refused::<Chain>("v", "exponential");
    assert_refused::<Indirect>("v", "exponential");
    assert_refused::<Named>("v", "exponential");
}

#[test]
fn a_recursive_untagged_enum_works_if_each_child_is_read_once() {
    types! {
        #[serde(untagged)]
        enum Filter { All { all: Vec<Filter> }, Any { any: Vec<Filter> }, Is(String) }
        #[serde(tag = "op")]
        enum Term { Add { of: Vec<Term> }, Mul { of: Vec<Term> }, #[serde(untagged)] Name(bool) }
        #[serde(untagged)]
        enum Job { Now { task: Task, now: bool }, Later { task: Task, at: u8 } }
        struct Node { children: Vec<Node>, #[serde(flatten)] size: Size }
        #[serde(untagged)]
        enum Size { Bytes { bytes: u8 }, Lines { lines: u8 } }
    }
    exact_root::<One<Filter>>();
    exact_root::<One<Term>>();
    exact_root::<One<Job>>();
    exact_root::<One<Node>>();
}
