//! The example, with each step in a process of its own.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

#[test]
fn after_a_restart_one_of_two_replicas_refunds_and_answers() {
    let folder = tempfile::tempdir().unwrap();
    let program = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_replicas"));
        command.arg(folder.path()).args(arguments).stdout(Stdio::piped()).stderr(Stdio::inherit());
        command
    };
    assert!(program(&["set-up"]).status().unwrap().success());
    let asked = String::from_utf8(program(&["ask"]).output().unwrap().stdout).unwrap();
    let (id, digest) = asked.trim().split_once(' ').unwrap();

    let mut replicas = [(); 2].map(|()| program(&["serve"]).spawn().unwrap());
    let mut outputs =
        replicas.each_mut().map(|replica| BufReader::new(replica.stdout.take().unwrap()).lines());
    for output in &mut outputs {
        assert_eq!(output.next().unwrap().unwrap(), "listening");
    }
    assert!(program(&["approve", id, digest]).status().unwrap().success());

    let printed: Vec<_> = outputs.into_iter().flatten().map(Result::unwrap).collect();
    assert_eq!(printed, ["refunding order-1", r#"answer: "Your refund has been decided.""#]);
    assert!(replicas.iter_mut().all(|replica| replica.wait().unwrap().success()));
}
