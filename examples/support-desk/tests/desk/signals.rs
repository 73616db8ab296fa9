//! A signal ends the servers in good order.

use std::io::{BufRead, BufReader, Write};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::common::Office;

#[test]
fn the_servers_stop_by_themselves_on_either_signal() {
    let client = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let initialize = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    for arguments in [["serve", "--port", "0"], ["mcp", "--user", "user-a"]] {
        for signal in [Signal::TERM, Signal::INT] {
            let office = Office::new();
            let mut child = office.command(&arguments).spawn().unwrap();
            let (mut input, mut output) =
                (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
            writeln!(input, "{initialize}").unwrap();
            output.read_line(&mut String::new()).unwrap();
            kill_process(Pid::from_child(&child), signal).unwrap();
            assert_eq!(child.wait().unwrap().code(), Some(0), "{arguments:?} {signal:?}");
        }
    }
}
