use std::fs;

use serde_json::json;

use crate::common::{Office, failed, succeeded};

#[test]
fn processes_that_start_together_agree_on_one_private_key() {
    let office = Office::new();
    let children: Vec<_> = (0..6).map(|_| office.command(&["approvals", "list"]).spawn().unwrap()).collect();
    for child in children {
        succeeded(child.wait_with_output().unwrap());
    }
    let names: Vec<_> =
        fs::read_dir(office.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert!(names.iter().all(|name| name.to_string_lossy().starts_with("support-desk")), "{names:?}");
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(office.path().join("support-desk.key").metadata().unwrap().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_key_file_that_an_editor_saved_again_still_verifies() {
    let office = Office::new();
    office.call("user-a", "cancel_order", &json!({"order_id": "order-4"}));
    let file = office.path().join("support-desk.key");
    fs::write(&file, format!("\u{feff}{}\r\n\r\n", fs::read_to_string(&file).unwrap().trim())).unwrap();
    assert_eq!(office.json(&["approvals", "approve", &office.newest(), "--json"])["state"], "approved");
}

#[test]
fn the_environments_key_is_used_and_never_shown() {
    let office = Office::new();
    let list = |key| office.command(&["approvals", "list"]).env("SUPPORT_DESK_KEY", key).output().unwrap();
    let message = failed(list("hunter2"));
    assert!(message.contains("SUPPORT_DESK_KEY") && message.contains("32") && !message.contains("hunter2"));
    succeeded(list("a secret of thirty-two bytes or more"));
    assert!(!office.path().join("support-desk.key").exists());
}

#[test]
fn another_ledger_can_be_chosen() {
    let office = Office::new();
    office.call("user-a", "cancel_order", &json!({"order_id": "order-4"}));
    assert_eq!(office.text(&["approvals", "list", "--ledger", "sqlite://other.db"]), "No proposals.\n");
    let message =
        failed(office.run(&["--ledger", "mysql://desk:hunter2@127.0.0.1/desk", "approvals", "list"], ""));
    assert!(message.contains("sqlite://") && !message.contains("hunter2"), "{message}");
}

#[test]
fn a_bad_accounts_file_is_named_and_its_secrets_are_not() {
    let office = Office::new();
    let secret = "hunter2-hunter2-hunter2";
    let with = |bearer, password| {
        let approver = json!({"name": "maria", "tenant": "acme", "password": password});
        format!(
            "\u{feff}\r\n{}\r\n",
            json!({"clients": [{"user": "user-a", "bearer": bearer}], "approvers": [approver]})
        )
    };
    for (text, cause) in [
        (format!("{{\n\"clients\": \"{secret}\"}}"), "line 2"),
        (with("hunter2", secret), "under 20 characters"),
        (with(secret, secret), "used twice"),
    ] {
        fs::write(office.path().join("accounts.json"), text).unwrap();
        let message = failed(office.run(&["serve", "--port", "0", "--accounts", "accounts.json"], ""));
        assert!(
            message.contains("accounts.json") && message.contains(cause) && !message.contains("hunter2"),
            "{message}"
        );
    }
}
