use serde_json::{Value, json};

use crate::{
    common::{Office, failed, succeeded},
    model_server::{ModelServer, says},
};

fn verdict(category: &str, explanation: &str) -> Value {
    says(&json!({"category": category, "explanation": explanation}).to_string())
}

#[test]
fn a_ticket_gets_a_category_and_an_inert_explanation() {
    let server = ModelServer::start([verdict("billing", "Charged\u{1b}[2J twice.")]);
    let shown = Office::new().text(&["classify", "--base-url", &server.url, "I paid twice."]);
    assert_eq!(shown, "billing: Charged\\u001b[2J twice.\n");
    assert_eq!(server.requests()[0]["response_format"]["json_schema"]["strict"], true);
}

#[test]
fn a_ticket_from_standard_input_is_classified_after_a_repair() {
    let server = ModelServer::start([verdict("technical", " "), verdict("unknown", "Too short.")]);
    let output =
        Office::new().run(&["classify", "--base-url", &server.url, "--json"], "\u{feff}Hm.\r\nWell.\r\n");
    let printed: Value = serde_json::from_str(&succeeded(output)).unwrap();
    assert_eq!(printed, json!({"category": "unknown", "explanation": "Too short."}));
    assert_eq!(server.requests()[1]["messages"][1]["content"], "Hm.\nWell.");
}

#[test]
fn an_answer_that_stays_invalid_fails_with_its_errors() {
    let server = ModelServer::start(vec![verdict("sales", "They want to buy."); 3]);
    let message = failed(Office::new().run(&["classify", "--base-url", &server.url, "Hello."], ""));
    assert!(message.contains("the answer is invalid: `category`"), "{message}");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_ticket_that_cannot_be_read_is_never_sent() {
    let server = ModelServer::start([]);
    for (input, cause) in
        [(&b" \n"[..], "empty"), (b"\xff\xfeH\0", "not UTF-8"), (&vec![b'a'; 70_000], "over the limit")]
    {
        let message = failed(Office::new().run(&["classify", "--base-url", &server.url], input));
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(server.requests().len(), 0);
}
