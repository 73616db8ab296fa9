//! An approver sees everything, and nothing can hide or pose as something else.

use std::collections::HashSet;

use contract_runtime::{Call, approval::visible};
use serde_json::json;

use crate::desk::{Desk, call};

#[tokio::test]
async fn text_from_the_model_cannot_add_lines_or_hide() {
    let order = "1\nTool: harmless\r\u{1b}[2K\u{202e}\u{200b}\u{a0}\u{e0041}\0\u{7f}\u{85}\u{2028}";
    let proposal = Desk::new().propose(&call(order, 5)).await;
    let shown = r"1\nTool: harmless\r\u001b[2K\u202e\u200b\u00a0\udb40\udc41\u0000\u007f\u0085\u2028";
    assert_eq!(
        proposal.preview().to_string(),
        format!(
            "Refund 5 on {shown}\nTool: refund\nTarget: {shown}\nArguments:\n  cents: 5\n  order: \"{shown}\""
        )
    );
    assert_eq!(serde_json::from_str::<String>(proposal.preview().fields()[1].value()).unwrap(), order);
    assert_eq!(proposal.target(), order);
}

#[tokio::test]
async fn nothing_is_cut_and_no_number_is_rounded() {
    let order = format!("{}the end", "long ".repeat(100_000));
    let proposal = Desk::new().propose(&call(&order, u64::MAX)).await;
    let fields: Vec<_> =
        proposal.preview().fields().iter().map(|field| (field.name(), field.value())).collect();
    assert!(fields == [("cents", "18446744073709551615"), ("order", &json!(order).to_string())]);
    assert!(proposal.preview().summary().unwrap().ends_with(&order));
}

#[tokio::test]
async fn a_default_is_shown_and_run_as_its_value() {
    let desk = Desk::new();
    let ticket = desk.ticket_for(Call::new("1", "note", r#"{"text":"hi","days":null}"#)).await;
    assert_eq!(
        ticket.proposal.preview().to_string(),
        "Tool: note\nTarget: ann\nArguments:\n  days: 10\n  text: \"hi\""
    );
    assert_eq!(
        desk.propose(&Call::new("1", "note", r#"{"text":"hi","days":10}"#)).await.id(),
        ticket.proposal.id()
    );
    assert!(desk.execute(&ticket).await.is_ok());
    assert_eq!(*desk.shop.effects(), ["note hi 10"]);
}

#[test]
fn what_draws_nothing_is_escaped_and_ordinary_text_is_not() {
    let blank = "\u{ad}\u{34f}\u{61c}\u{115f}\u{180e}\u{2003}\u{200d}\u{2060}\u{2066}\u{2800}\u{3000}\u{3164}\
                 \u{e000}\u{fe0f}\u{feff}\u{ffa0}\u{fffc}\u{ffff}\u{1d159}\u{e0100}";
    assert!(visible(blank).is_ascii(), "{}", visible(blank));
    let ordinary = "Zoë paid €5 for 寿司, שלום, नमस्ते 🧾 <b> \"q\" it's";
    assert_eq!(visible(ordinary), ordinary);
}

#[test]
fn two_texts_never_show_the_same() {
    let pieces = ["", "\\", "n", "\n", "u202e", "\u{202e}", "\\u202e", " ", "\u{a0}"];
    let pairs = pieces.iter().flat_map(|a| pieces.map(|b| format!("{a}{b}")));
    let texts: HashSet<String> = pairs.flat_map(|start| pieces.map(|end| format!("{start}{end}"))).collect();
    assert_eq!(texts.iter().map(|text| visible(text)).collect::<HashSet<_>>().len(), texts.len());
}
