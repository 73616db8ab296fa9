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
