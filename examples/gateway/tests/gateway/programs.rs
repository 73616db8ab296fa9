//! Servers that the gateway starts. These only note how they were started, and then fail.

use std::fs;

use serde_json::{Value, json};

use crate::site::{Host, Site, assert_has, code, path};

fn shell(script: &str, arguments: &[&str]) -> Value {
    let arguments = [&["-c", script, "-"], arguments].concat();
    json!({"command": "/bin/sh", "args": arguments})
}

#[tokio::test]
async fn a_copy_keeps_the_meaning_of_relative_paths_and_of_the_workspace() {
    for host_file in ["shop/.mcp.json", "shop/.vscode/mcp.json"] {
        let site = Site::new().await;
        fs::create_dir_all(site.file("shop/.vscode")).unwrap();
        let server =
            shell(r#"echo "$(pwd -P)|$1|$2" > seen"#, &["${workspaceFolder}", "${workspaceFolderBasename}"]);
        fs::write(site.file(host_file), json!({"servers": {"files": server}}).to_string()).unwrap();
        let shop = site.file("shop").canonicalize().unwrap().display().to_string();

        for command in [&["init", "--from", site.file(host_file).to_str().unwrap()][..], &["init"]] {
            let said = String::from_utf8(site.run(command, "").await.stdout).unwrap();
            assert_eq!(said.contains(&format!("Programs start in {shop},")), command.len() > 1);
            assert_eq!(fs::read_to_string(site.file("shop/seen")).unwrap(), format!("{shop}|{shop}|shop\n"));
            fs::remove_file(site.file("shop/seen")).unwrap();
        }
    }
}

#[tokio::test]
async fn an_entry_can_refer_to_its_own_variables() {
    let site = Site::new().await;
    let mut server = shell(r#"echo "$1|$HEADER" > seen"#, &["X-Key:${HEADER}"]);
    server["env"] = json!({"KEY": "${KEY}!", "HEADER": "Bearer ${KEY}"});
    site.configure(json!({"mcpServers": {"files": server}}));
    site.failure(&["init"]).await;
    assert_eq!(fs::read_to_string(site.file("seen")).unwrap(), "X-Key:Bearer hunter2!|Bearer hunter2!\n");
}

#[tokio::test]
async fn what_a_program_logs_is_shown_under_its_name_and_stays_text() {
    let site = Site::new().await;
    site.configure(json!({"mcpServers": {"files": shell(r"printf 'a\033[2Jb\rc\377\nno key' >&2", &[])}}));
    let log = site.failure(&["init"]).await;
    assert_has(&log, &["files: a\\u001b[2Jb\\rc\u{fffd}\n", "files: no key\n"]);
    assert!(!log.contains(['\u{1b}', '\r']));
}

#[tokio::test]
async fn the_gateway_serves_on_when_nobody_reads_its_log() {
    let site = Site::pinned(json!({"find": "read"})).await;
    let mut noisy = shell("echo words >&2", &[]);
    noisy["tools"] = json!({"unpinned": "read"});
    let files = json!({"url": site.server.url, "tools": {"find": "read", "save": "reed"}});
    site.configure(json!({"mcpServers": {"noisy": noisy, "files": files}}));

    let mut gateway = site.spawn(&["mcp"]);
    drop(gateway.stderr.take());
    let mut host = Host::of(gateway).await;
    assert_eq!(code(&host.call("find", path("a")).await), "ok");
    host.leave().await;
}
