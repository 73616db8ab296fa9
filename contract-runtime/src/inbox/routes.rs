//! From a request to its answer: the site is checked first, then who is signed in, and only then is anything read.

use std::sync::Arc;

use http::{Method, StatusCode, header, request::Parts};

use super::{
    decision::{self, Decision, Done, Form},
    draft::Draft,
    filter::Filter,
    json, page,
    problem::Problem,
    reply::{self, Reply},
    settings::Settings,
    visit::Visit,
};
use crate::{
    tool::{ProposalId, handler::BoxFuture},
    web::{Unread, is_json},
};

#[derive(Clone, Copy)]
enum Route {
    Style,
    List,
    Proposal(ProposalId),
    Amend(ProposalId),
    Grants,
    Grant(ProposalId),
}

impl Route {
    /// A router may have taken `base` off the path, or not.
    fn find(path: &str, base: &str) -> Option<Self> {
        let below = path.strip_prefix(base).filter(|rest| rest.starts_with('/'));
        let route = below.and_then(Self::parse).or_else(|| Self::parse(path));
        route.or((path == base).then_some(Self::List))
    }

    fn parse(path: &str) -> Option<Self> {
        let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).take(4).collect();
        Some(match parts[..] {
            [] => Self::List,
            ["style.css"] => Self::Style,
            ["proposals", id] => Self::Proposal(id.parse().ok()?),
            ["proposals", id, "amend"] => Self::Amend(id.parse().ok()?),
            ["grants"] => Self::Grants,
            ["grants", id] => Self::Grant(id.parse().ok()?),
            _ => return None,
        })
    }

    /// The path of the page that it shows, or that its form is on.
    fn page(self, base: &str) -> String {
        match self {
            Self::Style | Self::List => format!("{base}/"),
            Self::Proposal(id) => format!("{base}/proposals/{id}"),
            Self::Amend(id) => format!("{base}/proposals/{id}/amend"),
            Self::Grants | Self::Grant(_) => format!("{base}/grants"),
        }
    }
}

type Upload = BoxFuture<'static, Result<Vec<u8>, Unread>>;

pub(super) async fn answer(settings: Arc<Settings>, head: Parts, upload: Upload) -> Reply {
    let wants_json = is_json(&head.headers) || accepts(&head, "application/json");
    match route(&settings, head, wants_json, upload).await {
        Ok(reply) => reply,
        Err(problem) if wants_json => json::problem(&problem),
        Err(problem) => page::problem(&settings, &problem, None, None),
    }
}

fn accepts(head: &Parts, media_type: &str) -> bool {
    head.headers
        .get(header::ACCEPT)
        .and_then(|value| value.to_str().ok())
        .is_some_and(|it| it.contains(media_type))
}

async fn route(
    settings: &Arc<Settings>,
    head: Parts,
    wants_json: bool,
    upload: Upload,
) -> Result<Reply, Problem> {
    settings.site.check(&head).map_err(|why| Problem::new(StatusCode::FORBIDDEN, "other_site", why))?;
    let route = Route::find(head.uri.path(), &settings.base).ok_or_else(Problem::not_found)?;
    let filter = Filter::parse(head.uri.query().unwrap_or_default())?;
    let exchange = Exchange { settings, path: route.page(&settings.base), route, filter, head };

    match (&exchange.head.method, route) {
        (&Method::GET | &Method::HEAD, Route::Style) => Ok(reply::style(&settings.style)),
        (&Method::GET | &Method::HEAD, _) if wants_json => exchange.get_json().await,
        (&Method::GET | &Method::HEAD, _) => Ok(exchange.get_page().await),
        (&Method::POST, Route::Proposal(id) | Route::Amend(id) | Route::Grant(id)) => {
            if is_json(&exchange.head.headers) {
                exchange.post_json(id, upload).await
            } else {
                Ok(exchange.post_form(id, &upload.await?).await)
            }
        }
        _ => Err(Problem::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "wrong_method",
            "That cannot be done at this address.",
        )),
    }
}

struct Exchange<'a> {
    settings: &'a Arc<Settings>,
    head: Parts,
    route: Route,
    /// Of the route's page.
    path: String,
    filter: Filter,
}

impl Exchange<'_> {
    async fn visit(&self) -> Option<Visit> {
        let person = (self.settings.authenticate)(self.head.clone()).await?;
        Some(Visit { settings: Arc::clone(self.settings), person, filter: self.filter.clone() })
    }

    fn address(&self) -> String {
        format!("{}{}", self.path, self.filter.to_query_string())
    }

    fn sign_in(&self) -> Option<String> {
        let back: String = form_urlencoded::byte_serialize(self.address().as_bytes()).collect();
        self.settings.sign_in.as_ref().map(|address| format!("{address}{back}"))
    }

    async fn get_json(&self) -> Result<Reply, Problem> {
        let visit = self.visit().await.ok_or(Problem::signed_out(StatusCode::UNAUTHORIZED))?;
        match self.route {
            Route::Style | Route::List => json::list(&visit).await,
            Route::Proposal(id) | Route::Amend(id) => json::proposal(&visit, id).await,
            Route::Grants | Route::Grant(_) => json::grants(&visit).await,
        }
    }

    async fn post_json(&self, id: ProposalId, upload: Upload) -> Result<Reply, Problem> {
        let visit = self.visit().await.ok_or(Problem::signed_out(StatusCode::UNAUTHORIZED))?;
        let decision = Decision::from_json(&upload.await?)?;
        Ok(match self.route {
            Route::Grant(_) => json::grant(&decision::revoke_grant(&visit, id, decision).await?),
            _ => json::decided(&visit, decision::carry_out(&visit, id, decision).await?).await,
        })
    }

    async fn get_page(&self) -> Reply {
        let draft = Draft::receive(&self.head.headers, &self.path, self.settings);
        let Some(visit) = self.visit().await else {
            return match self.sign_in() {
                Some(address) if draft.is_none() => reply::redirect(&address),
                // A redirect to another site would be blocked as part of the post that led here.
                _ => self.signed_out(None),
            };
        };
        let has_cookie = draft.is_some();
        let draft = draft.filter(|draft| draft.is_by(&visit.person, self.settings));
        match self.page(&visit, StatusCode::OK, draft.as_ref()).await {
            Ok(page) => reply::with_header(
                page,
                header::SET_COOKIE,
                Draft::removal(&self.path).filter(|_| has_cookie),
            ),
            // The cookie stays, for the reload.
            Err(problem) => page::problem(self.settings, &problem, draft.as_ref(), None),
        }
    }

    async fn page(&self, visit: &Visit, status: StatusCode, draft: Option<&Draft>) -> Result<Reply, Problem> {
        match self.route {
            Route::Style | Route::List => page::list(visit).await,
            Route::Proposal(id) => page::proposal(visit, id, false, status, draft).await,
            Route::Amend(id) => page::proposal(visit, id, true, status, draft).await,
            Route::Grants | Route::Grant(_) => page::grants(visit, status, draft).await,
        }
    }

    fn signed_out(&self, draft: Option<&Draft>) -> Reply {
        page::problem(self.settings, &Problem::signed_out(StatusCode::FORBIDDEN), draft, self.sign_in())
    }

    async fn post_form(&self, id: ProposalId, posted: &[u8]) -> Reply {
        let (visit, headers) = (self.visit().await, &self.head.headers);
        let earlier =
            Draft::receive(headers, &self.path, self.settings).filter(|draft| draft.answers(posted));
        let problem = match (&visit, earlier) {
            (None, _) => Problem::signed_out(StatusCode::FORBIDDEN),
            (Some(_), Some(earlier)) => earlier.problem,
            (Some(visit), None) => match self.submit(visit, id, &Form::parse(posted)).await {
                Ok(Some(Done { id, remark: None })) => return reply::redirect(&visit.address_of(id)),
                Ok(None) => return reply::redirect(&self.address()),
                Ok(Some(Done { remark: Some(problem), .. })) | Err(problem) => problem,
            },
        };

        let draft = Draft::new(problem, posted);
        let status = draft.problem.status();
        let (cookie, is_whole) = draft.to_cookie(headers, &self.path, self.settings);
        // A program is told of a refusal by the status. Only a browser has a reload button.
        let is_browser = accepts(&self.head, "text/html");
        let is_own_form = visit.as_ref().is_none_or(|visit| draft.is_by(&visit.person, self.settings));
        let reply = match visit {
            _ if is_browser && is_whole && is_own_form || !is_browser && status.is_success() => {
                reply::redirect(&self.address())
            }
            None => self.signed_out(Some(&draft)),
            Some(_) if !is_own_form => {
                return page::problem(self.settings, &draft.problem, Some(&draft), None);
            }
            Some(visit) => match self.page(&visit, status, Some(&draft)).await {
                Ok(page) => page,
                Err(_) => page::problem(self.settings, &draft.problem, Some(&draft), None),
            },
        };
        reply::with_header(reply, header::SET_COOKIE, cookie.filter(|_| is_browser))
    }

    /// `None` for a grant that was revoked.
    async fn submit(&self, visit: &Visit, id: ProposalId, form: &Form) -> Result<Option<Done>, Problem> {
        if !self.settings.accepts_form_token(&visit.person, form.get("form_token")) {
            return Err(Problem::stale_form());
        }
        let decision = Decision::from_form(form)?;
        match self.route {
            Route::Grant(_) => decision::revoke_grant(visit, id, decision).await.map(|_| None),
            _ => decision::carry_out(visit, id, decision).await.map(Some),
        }
    }
}
