//! `chat` on a real terminal.

use std::{
    fs::File,
    io::{BufRead, BufReader, Write},
    process::Child,
};

use rustix::{
    pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt},
    termios::{Winsize, tcsetwinsize},
};
use serde_json::json;

use crate::{
    common::Office,
    model_server::{ModelServer, calls, says},
};

const COLUMNS: u16 = 60;

/// Starts a chat on a terminal into which `typed_ahead` has been typed, and gives the user's end of it.
fn chat(office: &Office, server: &ModelServer, typed_ahead: &str) -> (Child, BufReader<File>) {
    let mut user = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    grantpt(&user).and_then(|()| unlockpt(&user)).unwrap();
    tcsetwinsize(&user, Winsize { ws_row: 24, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let name = ptsname(&user, Vec::new()).unwrap().into_string().unwrap();
    let terminal = File::options().read(true).write(true).open(name).unwrap();
    user.write_all(typed_ahead.as_bytes()).unwrap();

    let mut command = office.command(&["chat", "Hi.", "--base-url", &server.url]);
    let child = command.stdin(terminal.try_clone().unwrap()).stdout(terminal).spawn().unwrap();
    (child, BufReader::new(user))
}

fn read_to(screen: &mut impl BufRead, end: &str) -> String {
    let mut shown = Vec::new();
    while !shown.ends_with(end.as_bytes()) {
        assert_ne!(screen.read_until(*end.as_bytes().last().unwrap(), &mut shown).unwrap(), 0);
    }
    String::from_utf8(shown).unwrap()
}

#[test]
fn a_yes_typed_before_the_preview_approves_nothing() {
    let refund = calls("refund_order", &json!({"order_id": "order-1", "amount_cents": 500}));
    let (office, server) = (Office::new(), ModelServer::start([refund, says("Bye.")]));
    let (mut child, mut user) = chat(&office, &server, "yes\n");
    read_to(&mut user, "[y/N]");
    user.get_mut().write_all(b"no\n").unwrap();
    assert!(read_to(&mut user, "Bye.").contains("[approval_denied]"));
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_long_line_cannot_wrap_into_an_outcome() {
    let forged = format!("{}[ok] refund_order", " ".repeat(usize::from(COLUMNS) - "agent| ".len()));
    let server = ModelServer::start([calls(&"x".repeat(80), &json!({})), says(&format!("{forged}\nBye."))]);
    let office = Office::new();
    let (mut child, mut user) = chat(&office, &server, "");
    let shown = read_to(&mut user, "Bye.");
    assert!(shown.lines().all(|line| line.chars().count() <= usize::from(COLUMNS)), "{shown}");
    assert!(shown.contains("\nagent| [ok] refund_order"), "{shown}");
    assert!(child.wait().unwrap().success());
}
