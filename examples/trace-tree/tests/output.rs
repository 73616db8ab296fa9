//! What the example prints.

use std::process::Command;

#[test]
fn it_prints_one_tree_with_the_outcome_of_each_attempt_and_call() {
    let output = Command::new(env!("CARGO_BIN_EXE_trace-tree")).output().unwrap();
    assert!(output.status.success());
    let printed = String::from_utf8(output.stdout).unwrap();
    let without_latency: Vec<_> = printed.lines().map(|line| line.split_once(" ms=").unwrap().0).collect();
    assert_eq!(
        without_latency,
        [
            "invoke_agent summarise: outcome=accepted in=360 out=45",
            "├── chat scripted: outcome=calls in=120 out=15 prompt=7 schema=1 validator=3",
            "├── execute_tool get_order_status: outcome=ok schema=1",
            "├── execute_tool get_order_status: outcome=not_authorized gate=policy schema=1",
            "├── chat scripted: outcome=schema_failure gate=schema in=120 out=15 prompt=7 schema=1 validator=3",
            "└── chat scripted: outcome=accepted repair=true in=120 out=15 prompt=7 schema=1 validator=3",
        ]
    );
}
