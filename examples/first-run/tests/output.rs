//! What the example prints.

use std::process::Command;

#[test]
fn it_reads_refuses_and_pays_once() {
    let output = Command::new(env!("CARGO_BIN_EXE_first-run")).output().unwrap();
    assert!(output.status.success());
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed.matches("the shop pays").count(), 1);
    assert_eq!(printed.lines().collect::<Vec<_>>(), include_str!("output.txt").lines().collect::<Vec<_>>());
}
