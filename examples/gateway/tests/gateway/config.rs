use std::fs;

use mcp_tests::Scripted;
use serde_json::json;

use crate::site::{Site, assert_has, code, path};

#[tokio::test]
async fn init_drafts_writes_and_keeps_the_rest_of_the_file() {
    let site = Site::new().await;
    let host_file = "{\r\n  // Mine.\r\n  \"theme\": 1,\r\n  \"mcpServers\": {\r\n    \"files\": {\"url\": \"${URL}\"}\r\n  }\r\n}\r\n";
    fs::write(site.file("host.json"), host_file).unwrap();
    let from = site.file("host.json");
    let copy = ["init", "--from", from.to_str().unwrap()];
    site.text(&copy).await;
    let drafted = fs::read_to_string(site.file("mcp.json")).unwrap();
    assert_has(
        &drafted,
        &["// Mine.\r\n", "\"theme\": 1", "${URL}", r#""find": "write""#, r#""save": "write""#],
    );
    assert_eq!(fs::read_to_string(&from).unwrap(), host_file);

    let edited = drafted.replacen("write", "read", 1);
    site.configure(&edited);
    site.text(&["init"]).await;
    assert_has(&site.failure(&copy).await, &["exists already"]);
    assert_eq!(fs::read_to_string(site.file("mcp.json")).unwrap(), edited);
}

#[tokio::test]
async fn other_hosts_spellings_read_the_same() {
    let site = Site::pinned(json!({"find": "read"})).await;
    for (top, entry) in [
        (
            "mcpServers",
            r#""type": "streamable-http", "url": "${NOT_SET:-}${URL}", "headers": {"X-Key": "${KEY}"}"#,
        ),
        (
            "servers",
            r#""type": "http", "url": "${env:URL}", "headers": {"X-Key": "${env:KEY}",}, /* VS Code */ "dev": {}"#,
        ),
        (
            "mcpServers",
            r#""serverUrl": "${URL}", "headers": {"X-Key": "hunter2"}, "disabled": false, "env": null"#,
        ),
    ] {
        let off = r#""off": {"command": "${NOT_SET}", "disabled": true}"#;
        site.configure(format!("\u{feff}\r\n{{\"{top}\": {{{off},\r\n\"files\": {{{entry}, \"tools\": {{\"find\": \"read\"}}}}}}}}"));
        site.server.script().headers.clear();
        assert_has(&site.text(&["pin"]).await, &["No definition is new"]);
        assert_eq!(site.server.script().headers["x-key"], "hunter2");
    }
}

#[tokio::test]
async fn a_mistake_is_named_with_its_place() {
    let site = Site::new().await;
    let of_server = [
        (r#""command": "a", "url": "http://b""#, "files.url: `command` is there too"),
        (r#""args": []"#, "files: a server needs a `command` or a `url`"),
        (r#""command": "a", "args": ["b", {}]"#, "files.args[1]: this must be a string"),
        (
            r#""command": "a", "env": {"A": "hunter2${NOT_SET}"}"#,
            "files.env.A: the environment variable NOT_SET is",
        ),
        (r#""command": "${input:token}""#, "only the host can fill in"),
        (r#""command": "gateway", "args": ["mcp", "--config", "mcp.json"]"#, "would start itself"),
        (r#""type": "sse", "url": "${URL}""#, "files.type: this type is not supported"),
        (r#""url": "hunter2""#, "files.url: it is no URL"),
        (r#""url": "${URL}" "type": "http""#, "this is not JSON"),
    ];
    let of_tool = [
        (r#""reed""#, r#"tools.save: this must be "read" or "write""#),
        (r#""write", "save": "read""#, "tools.save: this key is there twice"),
        (r#"{"peopel": 2}"#, "tools.save.peopel: this key is unknown"),
        (r#"{"people": 0}"#, "tools.save.people: this must be a whole number"),
        (r#"{"effect": "read", "people": 2}"#, "only a write"),
        (r#"{"allowance": {"most": 1, "per": "soon"}}"#, "allowance.per: this must be a length of time"),
        (r#"{"allowance": {"most": 1, "per": "1h"}}"#, "despite_untrusted"),
        (r#"{"target": "file"}"#, "tools.save: the tool has no argument `file`"),
        (r#""write", "load": "read""#, "tools.load: the server has no such tool"),
    ];
    let of_server =
        of_server.map(|(entry, said)| (format!(r#"{entry}, "tools": {{"save": "write"}}"#), said));
    let of_tool =
        of_tool.map(|(tool, said)| (format!(r#""url": "${{URL}}", "tools": {{"save": {tool}}}"#), said));
    for (entry, said) in of_server.into_iter().chain(of_tool) {
        site.configure(format!("{{\"mcpServers\": {{\r\n\"files\": {{{entry}}}}}}}"));
        let message = site.failure(&["pin", "--yes"]).await;
        assert_has(&message, &["mcp.json, line 2, column", said]);
        assert!(!message.contains("hunter2"), "{message}");
    }
}

#[tokio::test]
async fn a_clash_asks_for_a_prefix_and_an_odd_name_is_made_portable() {
    let site = Site::new().await;
    site.server.script().tools.push(Scripted::tool("files.stat"));
    let entry = json!({"url": "${URL}", "tools": {"find": "read", "files.stat": "read"}});
    let mut config = json!({"mcpServers": {"home": entry, "work": entry}});
    site.configure(&config);
    assert_has(&site.failure(&["mcp"]).await, &["work.tools.find", "`home`", r#""prefix": "work_""#]);

    config["mcpServers"]["work"]["prefix"] = "work_".into();
    site.configure(&config);
    site.text(&["pin", "--yes"]).await;
    let mut host = site.host().await;
    assert_eq!(host.tools().await, ["find", "files_stat", "work_find", "work_files_stat"]);
    assert_eq!(code(&host.call("work_files_stat", path("a")).await), "ok");
    assert_eq!(site.server.script().calls[0]["name"], "files.stat");
}
