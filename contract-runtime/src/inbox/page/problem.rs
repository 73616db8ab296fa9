use askama::Template;

use super::frame::Frame;
use crate::inbox::{
    draft::Draft,
    problem::Problem,
    reply::{self, Reply},
    settings::Settings,
    words,
};

#[derive(Template)]
#[template(path = "inbox/problem.html")]
struct ProblemPage<'a> {
    frame: Frame<'a>,
    title: &'static str,
    messages: Vec<&'a str>,
    typed: Vec<String>,
    sign_in: Option<String>,
}

pub(in crate::inbox) fn problem(
    settings: &Settings,
    problem: &Problem,
    draft: Option<&Draft>,
    sign_in: Option<String>,
) -> Reply {
    let title = match problem.code.as_str() {
        "not_found" => "Not Found",
        "signed_out" => "You are signed out",
        "unavailable" | "in_doubt" => "No answer from the records",
        _ => "That did not work",
    };
    let (mut messages, mut typed) = (vec![problem.message.as_str()], Vec::new());
    if let Some(draft) = draft {
        messages.insert(0, &draft.problem.message);
        messages.dedup();
        for (name, value) in draft.form().fields() {
            if (name == "note" || name.starts_with("argument.")) && !value.is_empty() {
                typed.push(words::lines(value));
            }
        }
    }
    let frame = Frame { settings, person: None, form_token: String::new() };
    reply::html(problem.status(), &ProblemPage { frame, title, messages, typed, sign_in })
}
