use crate::common::{Office, failed};

#[test]
fn a_flag_that_names_a_model_is_not_ignored() {
    let told = failed(Office::new().run(&["serve", "--port", "0", "--provider", "anthropic"], ""));
    assert!(told.contains("name a model with --model"), "{told}");
}

#[test]
fn the_page_can_be_mounted_with_only_an_approver() {
    let approver = contract_runtime::Approvals::in_memory().1;
    assert!(support_desk::page::router(approver, ([127, 0, 0, 1], 8787).into(), |_, _| None).has_routes());
}
