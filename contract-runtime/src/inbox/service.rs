use std::{
    convert::Infallible,
    fmt,
    sync::Arc,
    task::{Context, Poll},
};

use http::{Request, Response, request::Parts};

use super::{clock::Clock, problem::LARGEST_BODY, routes, settings::Settings, tools::WithContext};
use crate::{
    approval::Approver,
    tool::{Caller, Principal, Proposal, handler::BoxFuture},
    toolbox::Toolbox,
    web::{Body, SettingError, Site, read_body},
};

/// The approval inbox as a `tower` service, which axum or hyper can mount. Clones are cheap.
///
/// It keeps nothing in the process, so any replica that has the same ledger and keys can answer any request. Its pages
/// run no script. A request's body has at most 256 KiB.
///
/// ```
/// use contract_runtime::{Approvals, Principal, inbox::Inbox};
///
/// let (approvals, approver) = Approvals::in_memory();
/// // The application's own middleware has put whoever is signed in among the request's extensions.
/// let inbox = Inbox::new("/approvals", approver, async |request| request.extensions.get::<Principal>().cloned())
///     .with_allowed_origin("https://shop.example")?
///     .with_sign_in("/login?next=");
/// let app: axum::Router = axum::Router::new().nest_service("/approvals", inbox);
/// # Ok::<_, contract_runtime::inbox::SettingError>(())
/// ```
///
/// # Its defences
///
/// | Threat | Defence |
/// |---|---|
/// | Another tenant's approver | The [`Approver`] sees only the tenant of whoever is signed in, and obeys the view policies. |
/// | Approving something other than what was shown | A decision carries the proposal's digest. |
/// | A slip of the hand | For its first second, a page's buttons ignore the pointer. Enter in a field presses none. A second click changes nothing. |
/// | Markup or bidirectional text | It is escaped and made visible, in JSON too, and the pages allow no script. |
/// | A post from another site | `Origin` is checked. Each form has a signed token of its approver, good for 24 hours. JSON must be declared as such. |
/// | Framing | Each response forbids it. |
/// | DNS rebinding | `Host` must be a loopback one or an allowed origin's. |
///
/// # As JSON
///
/// A request that accepts or sends `application/json` is answered in it, and needs no form token.
///
/// | Request | Takes | Gives |
/// |---|---|---|
/// | `GET /` | `tab` (`pending`, `approved`, `uncertain` or `all`), `q`, `state`, `tool`, `asker`, `target`, the dates `from` and `to`, and `after` | `proposals`, `next`, `counts` |
/// | `GET /proposals/{id}` | | `id`, `proposal`, `revealed` (its preview with nothing masked, which is what to show an approver), `explanation`, `obstacle`, `actions`, `quotas`, `same_target`, `audit` |
/// | `POST /proposals/{id}` | `action`, `digest`, and what the action takes | The same, with a `remark` if it did not go as expected |
/// | `GET /grants` | `page`, from 1 | Up to 50 `grants`, the ids of those that are `revocable`, and the `next` page |
/// | `POST /grants/{id}` | `action` (`revoke`), `note` | `grant` |
///
/// | Action | Takes | Does |
/// |---|---|---|
/// | `approve`, `deny`, `revoke` | `note` | Decides, or takes an approval back. |
/// | `grant` | `note`, `uses` (up to 1,000), `minutes` (up to 7 days), `any_target`, `despite_untrusted` | Approves this write and the next ones like it. |
/// | `amend` | All the new `arguments` | Replaces the proposal, and gives the new one. |
/// | `succeeded`, `not_applied` | `note` | Records what became of an uncertain write. |
/// | `correct_to_succeeded`, `correct_to_not_applied` | `note` | Replaces a wrong finding. |
///
/// `approve`, `deny`, `grant` and `amend` need the `digest`. A member that the action does not take is refused.
///
/// A refusal has a status of 400 or more, a stable code in `error`, and a `message` for a person. It has stored
/// nothing, unless its code is `in_doubt`. If a decision is stored and its proposal cannot be read afterwards, the
/// status is 200 and the reply has only `id` and `remark`.
#[derive(Clone)]
#[must_use]
pub struct Inbox(Arc<Settings>);

impl Inbox {
    /// An inbox that browsers see under `path`. Requests may reach it with or without that prefix.
    ///
    /// `authenticate` is given the head of each request, and says which approver is signed in, if any. Whoever it
    /// names can read and decide in their tenant, as far as the policies allow.
    pub fn new<F>(
        path: &str,
        approver: Approver,
        authenticate: impl Fn(Parts) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Option<Principal>> + Send + 'static,
    {
        let base = path.split('/').filter(|part| !part.is_empty()).flat_map(|part| ["/", part]).collect();
        Self(Arc::new(Settings {
            approver,
            authenticate: Arc::new(move |request| Box::pin(authenticate(request))),
            site: Site::default(),
            base,
            name: "Approvals".into(),
            style: include_str!("../../templates/inbox/style.css").into(),
            clock: Clock::utc(),
            sign_in: None,
            sign_out: None,
            links: Vec::new(),
            target_link: Arc::new(|_| None),
            tools: None,
            runs: Arc::new(|_| false),
        }))
    }

    /// Also takes requests for this origin, such as `https://shop.example`. Until then it takes only loopback ones.
    ///
    /// A proxy must pass on the browser's `Host`, or send a loopback one.
    ///
    /// # Errors
    /// When it is not `http` or `https` with one host, or has a path.
    pub fn with_allowed_origin(mut self, origin: impl AsRef<str>) -> Result<Self, SettingError> {
        Arc::make_mut(&mut self.0).site.allow(origin.as_ref())?;
        Ok(self)
    }

    /// Sends those who are signed out to this address, followed by the percent-encoded path to come back to.
    pub fn with_sign_in(self, address: impl Into<String>) -> Self {
        self.change(|settings| settings.sign_in = Some(address.into()))
    }

    /// Adds a button "Sign out", which posts the field `form_token` to this path of the same site.
    ///
    /// Your handler ends the session, once [`accepts_form_token`](Self::accepts_form_token) has passed that field.
    pub fn with_sign_out(self, path: impl Into<String>) -> Self {
        self.change(|settings| settings.sign_out = Some(path.into()))
    }

    /// Whether `token` comes from a page that was shown to `person` in the last 24 hours, and so not from
    /// another site.
    #[must_use]
    pub fn accepts_form_token(&self, person: &Principal, token: &str) -> bool {
        self.0.accepts_form_token(person, token)
    }

    /// Sets the name at the top of each page.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        self.change(|settings| settings.name = name.into())
    }

    /// Adds to its style sheet, as in `:root { --accent: light-dark(#0b6b57, #6fd6bd) }`.
    ///
    /// The colours are `--accent`, `--page`, `--card`, `--line`, `--text`, `--muted`, `--good`, `--warn` and `--bad`.
    pub fn with_style(self, css: impl AsRef<str>) -> Self {
        self.change(|settings| settings.style.push_str(css.as_ref()))
    }

    /// Shows times in this zone, such as `Europe/Berlin`, in place of UTC.
    ///
    /// # Errors
    /// When the name is neither in the system's time zone database nor a POSIX rule.
    pub fn with_time_zone(self, name: &str) -> Result<Self, SettingError> {
        let clock = Clock::named(name)?;
        Ok(self.change(|settings| settings.clock = clock))
    }

    /// Adds a link to the application's own pages above the list.
    pub fn with_link(self, text: impl Into<String>, address: impl Into<String>) -> Self {
        self.change(|settings| settings.links.push((text.into(), address.into())))
    }

    /// Links a proposal's target to the application's page about it: a path, or an `http` or `https` URL.
    ///
    /// A model may have chosen the target, so percent-encode it. Any other kind of address is left out.
    pub fn with_target_link(
        self,
        link: impl Fn(&Proposal) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.change(|settings| settings.target_link = Arc::new(link))
    }

    /// Lets approvers amend, and lets a page say beforehand that the tool would now refuse a write.
    ///
    /// `context` makes the context of a proposal's [asker](Proposal::principal), if they still have one. Each view of
    /// an open proposal then runs its `authorize`, `validate`, preview and rule hooks, but not the guards.
    pub fn with_toolbox<C: Caller, F>(
        self,
        toolbox: Toolbox<C>,
        context: impl Fn(Proposal) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Option<C>> + Send + 'static,
    {
        let tools = WithContext { toolbox, context: Box::new(move |proposal| Box::pin(context(proposal))) };
        self.change(|settings| settings.tools = Some(Arc::new(tools)))
    }

    /// Runs each write once it is approved here, and shows its result.
    ///
    /// Whoever resumes the proposal later is given the recorded outcome. Before the process exits,
    /// [`Approvals::shut_down`](crate::Approvals::shut_down) waits for the writes that have started.
    ///
    /// # Errors
    /// When [`with_toolbox`](Self::with_toolbox) has not been called yet.
    pub fn run_on_approval(self) -> Result<Self, SettingError> {
        self.run_on_approval_if(|_| true)
    }

    /// Like [`run_on_approval`](Self::run_on_approval), but only for the proposals that `runs` picks.
    ///
    /// # Errors
    /// When [`with_toolbox`](Self::with_toolbox) has not been called yet.
    pub fn run_on_approval_if(
        self,
        runs: impl Fn(&Proposal) -> bool + Send + Sync + 'static,
    ) -> Result<Self, SettingError> {
        if self.0.tools.is_none() {
            return Err(SettingError(
                "an inbox needs a toolbox to run writes; call `with_toolbox` first".into(),
            ));
        }
        Ok(self.change(|settings| settings.runs = Arc::new(runs)))
    }

    fn change(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }
}

impl<B> tower_service::Service<Request<B>> for Inbox
where
    B: http_body::Body + Send + 'static,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let (head, body) = request.into_parts();
        let answer = routes::answer(Arc::clone(&self.0), head, Box::pin(read_body(body, LARGEST_BODY)));
        Box::pin(async { Ok(answer.await) })
    }
}

impl fmt::Debug for Inbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inbox")
            .field("path", &self.0.base)
            .field("site", &self.0.site)
            .finish_non_exhaustive()
    }
}
