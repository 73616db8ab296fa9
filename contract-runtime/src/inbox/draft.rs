//! What a person typed, and why it was not taken, on its way from a post to the page that follows.
//!
//! A browser's post is answered with a redirect, so that a reload only reads. The draft travels in a signed cookie.
//! One that is too large for that is shown in answer to the post itself. The cookie then marks that post as answered,
//! so that sending it again decides nothing.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use http::{
    HeaderMap, HeaderValue,
    header::{COOKIE, ORIGIN},
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{decision::Form, problem::Problem, settings::Settings};
use crate::tool::Principal;

const NAME: &str = "inbox_draft";

/// Proxies commonly allow 4 KiB for all the headers of a response.
const LARGEST_COOKIE: usize = 2800;
const LONGEST_KEPT_MESSAGE: usize = 600;

#[derive(Serialize, Deserialize)]
pub(super) struct Draft {
    pub(super) problem: Problem,
    /// The form as it was posted.
    posted: String,
    /// The hash of a post that was too large to carry.
    answered: Option<String>,
}

impl Draft {
    pub(super) fn new(problem: Problem, posted: &[u8]) -> Self {
        Self { problem, posted: String::from_utf8_lossy(posted).into(), answered: None }
    }

    pub(super) fn form(&self) -> Form {
        Form::parse(self.posted.as_bytes())
    }

    /// Whether it came from a form that was made for this person. Someone else may have signed in since.
    pub(super) fn is_by(&self, person: &Principal, settings: &Settings) -> bool {
        settings.age_of_form(person, self.form().get("form_token")).is_some()
    }

    pub(super) fn answers(&self, posted: &[u8]) -> bool {
        self.answered == Some(hash(posted))
    }

    pub(super) fn receive(headers: &HeaderMap, path: &str, settings: &Settings) -> Option<Self> {
        let cookies =
            headers.get_all(COOKIE).iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
        let mut values = cookies
            .filter_map(|cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(NAME)?.strip_prefix('='));
        values.find_map(|value| {
            let (text, stamp) = value.split_once('.')?;
            settings.approvals().is_stamp(stamp, &["draft", path, text]).then_some(())?;
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(text).ok()?).ok()
        })
    }

    /// A cookie for the page at `path`, and whether it holds the whole draft.
    pub(super) fn to_cookie(
        &self,
        request: &HeaderMap,
        path: &str,
        settings: &Settings,
    ) -> (Option<HeaderValue>, bool) {
        let mut text = self.encode();
        let is_whole = text.len() <= LARGEST_COOKIE;
        if !is_whole {
            let mut problem = self.problem.clone();
            problem.message.truncate(problem.message.floor_char_boundary(LONGEST_KEPT_MESSAGE));
            text = Self { problem, posted: String::new(), answered: Some(hash(self.posted.as_bytes())) }
                .encode();
        }
        let stamp = settings.approvals().stamp(&["draft", path, &text]);
        let is_tls = request.get(ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
        let secure = if is_tls { "; Secure" } else { "" };
        let cookie =
            format!("{NAME}={text}.{stamp}; Path={path}; Max-Age=3600; HttpOnly; SameSite=Lax{secure}");
        (cookie.try_into().ok(), is_whole)
    }

    pub(super) fn removal(path: &str) -> Option<HeaderValue> {
        format!("{NAME}=; Path={path}; Max-Age=0").try_into().ok()
    }

    fn encode(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(self).unwrap_or_default())
    }
}

fn hash(posted: &[u8]) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(posted))
}
