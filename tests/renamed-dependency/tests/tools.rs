//! The tools of this crate register and run. `--all-features` covers the other side of each `#[cfg]`.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
};

use contracts::{Approvals, Call, Toolbox};
use renamed_dependency::{Notes, add, forget};

#[test]
fn a_read_runs() {
    let toolbox = Toolbox::<u8>::builder().tool::<add>().build().unwrap();
    let call = Call::new("1", "add", r#"{"firstNumber":2,"secondNumber":3}"#);
    // This crate has no async runtime, and a tool that never waits needs none.
    let poll = pin!(toolbox.dispatch(&7, &call)).poll(&mut Context::from_waker(Waker::noop()));
    assert_eq!(poll.map(|outcome| outcome.model_text().to_owned()), Poll::Ready("5".into()));
}

#[test]
fn a_feature_adds_a_method_and_a_parameter() {
    let (approvals, _) = Approvals::in_memory();
    let toolbox =
        Toolbox::<()>::builder().approvals(approvals).tool::<forget>().tools(Notes).build().unwrap();
    let count = toolbox.contract("count").unwrap().input_schema().as_json();
    assert_eq!(count["properties"].get("_of_user").is_some(), cfg!(feature = "admin"));
    assert_eq!(toolbox.contract("authors").is_some(), cfg!(feature = "admin"));
}
