use std::fs;

use mcp_tests::Scripted;
use serde_json::json;

use crate::site::{Host, Site, assert_has, code, path, proposal};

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
async fn the_servers_are_found_in_an_editors_settings() {
    for (before, after) in [(r#""mcp": {"inputs": [], "servers""#, "}"), (r#""mcp.servers""#, "")] {
        let site = Site::new().await;
        site.configure(format!(
            r#"{{"editor.tabSize": 2, {before}: {{"files": {{"url": "${{URL}}"}}}}{after}}}"#
        ));
        site.text(&["init"]).await;
        assert_has(&site.text(&["pin", "--yes"]).await, &["Pinned 2 new"]);
    }
}

#[tokio::test]
async fn init_names_the_file_that_must_be_mended() {
    let site = Site::new().await;
    let from = site.file("host.json");
    let copy = ["init", "--from", from.to_str().unwrap()];
    fs::write(&from, "{\n\"mcpServers\" {}}").unwrap();
    assert_has(&site.failure(&copy).await, &["host.json, line 2"]);
    assert!(!site.file("mcp.json").exists());

    let servers = json!({"mcpServers": {"files": {"url": "${URL}"}, "bad": {"url": "${NOT_SET}"}}});
    fs::write(&from, format!("{servers:#}")).unwrap();
    let message = site.failure(&copy).await;
    let copied = fs::read_to_string(site.file("mcp.json")).unwrap();
    let line = copied.lines().position(|line| line.contains("NOT_SET")).unwrap() + 1;
    assert_has(&message, &[&format!("mcp.json, line {line},")]);
    assert_has(&copied, &[r#""save": "write""#]);
}

#[tokio::test]
async fn a_mistake_leaves_out_only_its_own_server_or_tool() {
    let site = Site::new().await;
    site.server.script().tools.extend(["twice", "shared"].map(Scripted::tool));
    site.configure(
        r#"{"mcpServers": {
            "unset": {"url": "${NOT_SET}", "tools": {"a": "read"}},
            "odd": 7,
            "twin": {"url": "${URL}", "prefix": "1", "tools": {"find": "read"}},
            "twin": {"url": "${URL}", "prefix": "2", "tools": {"find": "read"}},
            "other": {"url": "${URL}", "tools": {"shared": "read"}},
            "files": {"url": "${URL}", "tools": {
                "find": "read", "save": {"peopel": 2}, "twice": "read", "twice": "write", "shared": "read"}}
        }}"#,
    );
    let places = [
        "unset.url",
        "mcpServers.odd",
        "mcpServers.twin",
        "tools.save.peopel",
        "tools.twice",
        "tools.shared",
    ];
    assert_has(&site.failure(&["pin", "--yes"]).await, &places);
    let mut host = site.host().await;
    assert_eq!(host.tools().await, ["find"]);
    assert_eq!(code(&host.call("find", path("a")).await), "ok");
    assert_has(&host.leave().await, &places);
}

#[tokio::test]
async fn variables_that_double_without_end_are_refused() {
    let site = Site::new().await;
    let doubling = (1..64).map(|n| (format!("V{n}"), format!("${{V{0}:-x}}${{V{0}:-x}}", n - 1)));
    let env: serde_json::Value = doubling.collect();
    site.configure(json!({"mcpServers": {"files": {"command": "a", "env": env}}}));
    assert_has(&site.failure(&["init"]).await, &["env.V18", "128 KiB"]);
}

#[tokio::test]
async fn an_inbox_must_be_a_plain_web_address() {
    let site = Site::pinned(json!({"save": "write"})).await;
    for url in
        ["127.0.0.1:8788/inbox", "file:///inbox", "http://a:b@c/inbox", "http://c/inbox?key=1", "http://c/#a"]
    {
        assert_eq!(site.run(&["mcp", "--inbox", url], "").await.status.code(), Some(2), "{url}");
    }
    let mut host = Host::of(site.spawn(&["mcp", "--inbox", "http://127.0.0.1:8788/inbox/"])).await;
    let result = host.call("save", path("a")).await;
    assert_has(
        &result.to_string(),
        &[&format!("http://127.0.0.1:8788/inbox/proposals/{}", proposal(&result))],
    );
}

#[tokio::test]
async fn a_mistake_is_named_with_its_place() {
    let site = Site::new().await;
    let of_server = [
        (r#""command": "a", "url": "http://b""#, "files.url: `command` is there too"),
        (r#""url": "${URL}", "people": 2"#, "files.people: this belongs in the entry of a tool"),
        (r#""args": []"#, "files: a server needs a `command` or a `url`"),
        (r#""command": "a", "args": ["b", {}]"#, "files.args[1]: this must be a string"),
        (
            r#""command": "a", "env": {"A": "hunter2${NOT_SET}"}"#,
            "files.env.A: the environment variable NOT_SET is",
        ),
        (r#""command": "${input:token}""#, "only the host can fill in"),
        (r#""command": "gateway", "args": ["mcp", "--config", "mcp.json"]"#, "would start itself"),
        (r#""command": "${A:-${B}}""#, "cannot stand inside another"),
        (
            r#""command": "a", "cwd": "~/hunter2""#,
            "files.cwd: the folder in which it would start does not exist",
        ),
        (r#""type": "sse", "url": "${URL}""#, "files.type: this type is not supported"),
        (r#""url": "hunter2""#, "files.url: it is no URL"),
        (r#""url": "${URL}" "type": "http""#, "this is not JSON"),
    ];
    let of_tool = [
        (r#""reed""#, r#"tools.save: this must be "read" or "write""#),
        (r#""write", "save": "read""#, "tools.save: this key is there twice"),
        (r#"{"peopel": 2}"#, "tools.save.peopel: this key is unknown"),
        (r#"{"people": null}"#, "tools.save.people: this cannot be null"),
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
