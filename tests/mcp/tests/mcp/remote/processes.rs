use std::{fs, process::Command, time::Duration};

use contract_runtime::{
    Toolbox,
    mcp_client::{Endpoint, Remote},
};
use serde_json::json;
use tempfile::TempDir;

use super::bridge::{Bridge, skip, until};

/// A shell script in a folder of its own, which can start `$SERVER`.
struct Launcher(TempDir, Endpoint);

impl Launcher {
    fn new(script: &str) -> Self {
        let (folder, mut command) = (TempDir::new().unwrap(), Command::new("/bin/sh"));
        command
            .args(["-c", script])
            .env("SERVER", env!("CARGO_BIN_EXE_mcp-fixture"))
            .current_dir(folder.path());
        Self(folder, Endpoint::command(&command))
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap_or_default().trim().to_owned()
    }
}

fn is_running(id: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", id]).output().unwrap().stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

#[tokio::test]
async fn a_program_gets_only_its_own_variables_and_may_print_other_lines() {
    let launcher = Launcher::new(r#"env > variables; echo Starting; exec "$SERVER""#);
    let mut bridge = Bridge::to(launcher.1.clone()).await;
    bridge.import("whoami", "pay", |tool| tool);
    assert_eq!(bridge.call("whoami", json!({})).await.json(), Some(r#"{"name":"guest"}"#));
    let variables = launcher.read("variables");
    assert!(variables.contains("SERVER=") && !variables.contains("CARGO") && !variables.contains("HOME="));
}

#[tokio::test]
async fn a_program_that_dies_in_a_write_leaves_it_uncertain_and_is_started_again() {
    // It passes lines on until the call, and then dies with that in hand.
    let launcher = Launcher::new(
        r#"echo >> starts
           while read -r line; do case $line in *tools/call*pay*) exit;; esac; printf '%s\n' "$line"; done | "$SERVER""#,
    );
    let mut bridge = Bridge::to(launcher.1.clone()).await;
    bridge.import("whoami", "pay", |tool| tool);
    let id = bridge.approved("pay", json!({"to": "bob", "cents": 5})).await;
    assert_eq!(bridge.resume(id).await.code(), "uncertain");
    assert!(bridge.call("whoami", json!({})).await.is_ok());
    assert_eq!(fs::read(launcher.0.path().join("starts")).unwrap().len(), 2);
}

#[tokio::test]
async fn a_program_that_hangs_is_started_again_but_not_while_a_call_waits_on_it() {
    // From the call on, it notes each line and passes none on.
    let launcher = Launcher::new(
        r#"echo start >> starts
           while read -r line; do case $line in *tools/call*pay*) cat > unread; exit;; esac; printf '%s\n' "$line"; done | "$SERVER""#,
    );
    let mut bridge = Bridge::to(launcher.1.clone()).await;
    let pay = bridge.tool("pay").read().timeout(Duration::from_mins(10));
    bridge.toolbox = Toolbox::builder().tools(pay).tools(bridge.tool("whoami").read()).build().unwrap();
    let was_asked = |times: usize| launcher.read("unread").matches("tools/list").count() >= times;

    let while_busy = async {
        until(|| launcher.0.path().join("unread").exists()).await;
        let time_out = async {
            until(|| was_asked(1)).await;
            skip(31).await;
        };
        let error = tokio::join!(bridge.remote.list(), time_out).0.unwrap_err();
        assert!(error.to_string().contains("in time"), "{error}");
        assert_eq!(launcher.read("starts"), "start");
    };
    tokio::select! {
        outcome = bridge.call("pay", json!({"to": "bob", "cents": 5})) => panic!("{outcome:?}"),
        () = while_busy => {}
    }

    until(|| was_asked(2)).await;
    skip(31).await;
    until(|| launcher.read("starts") == "start\nstart").await;
    assert!(bridge.call("whoami", json!({})).await.is_ok());
}

#[tokio::test]
async fn a_programs_arguments_and_folder_are_part_of_its_tools_versions_and_its_variables_are_not() {
    let bridge = Bridge::to(Endpoint::command(&Command::new(env!("CARGO_BIN_EXE_mcp-fixture")))).await;
    let version = |change: fn(&mut Command) -> &mut Command| {
        let remote = Remote::start("other", Endpoint::command(change(&mut Command::new("/no/such/program"))));
        let toolbox = Toolbox::<()>::builder().tools(remote.tool(&bridge.pins, "whoami").unwrap().read());
        toolbox.build().unwrap().contract("whoami").unwrap().version().to_owned()
    };
    let plain = version(|it| it.args(["a", "b"]));
    assert_eq!(plain, version(|it| it.args(["a", "b"]).env("TOKEN", "new")));
    assert_ne!(plain, version(|it| it.arg("ab")));
    assert_ne!(plain, version(|it| it.args(["a", "b"]).current_dir("/")));
}

#[tokio::test]
async fn a_program_that_exits_unless_it_is_first_initialized_is_still_reached() {
    let launcher = Launcher::new(
        r#"read -r line; case $line in *server/discover*) exit 1;; esac; { printf '%s\n' "$line"; cat; } | "$SERVER""#,
    );
    Bridge::to(launcher.1.clone()).await.import("whoami", "pay", |tool| tool);
}

#[tokio::test]
async fn nothing_that_a_program_started_is_left_behind() {
    // The second never opens a session, and neither ends with its input or on SIGTERM.
    for (last, shuts_down) in [(r#"exec "$SERVER""#, true), (r#"exec "$SERVER""#, false), ("wait", true)] {
        let launcher = Launcher::new(&format!("trap '' TERM; sleep 300 & echo $! > helper; {last}"));
        let remote = Remote::start("other", launcher.1.clone());
        until(|| !launcher.read("helper").is_empty()).await;
        assert!(is_running(&launcher.read("helper")));
        if shuts_down {
            remote.shut_down().await;
            assert!(remote.list().await.is_err());
        }
        drop(remote);
        until(|| !is_running(&launcher.read("helper"))).await;
    }
}

#[tokio::test]
async fn a_program_that_cannot_start_says_why_and_is_tried_ever_more_slowly() {
    let missing = Remote::start("other", Endpoint::command(&Command::new("/no/such/program")));
    assert!(missing.list().await.unwrap_err().to_string().contains("`/no/such/program` cannot be started"));

    let launcher = Launcher::new("echo >> starts; exit 3");
    let (began, remote) = (std::time::Instant::now(), Remote::start("other", launcher.1.clone()));
    assert!(remote.list().await.unwrap_err().to_string().contains("exit status: 3"));
    // Each try opens in two ways. The pauses before the fourth are 250, 500 and 1,000 ms.
    until(|| fs::read(launcher.0.path().join("starts")).unwrap().len() > 6).await;
    assert!(began.elapsed().as_millis() >= 1_750);
}
