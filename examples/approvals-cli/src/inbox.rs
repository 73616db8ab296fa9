//! Carrying the commands out.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use contract_runtime::{
    ApprovalError, Approver, Caller, Principal, Proposal, ProposalId, Toolbox, approval::Query,
};
use serde_json::value::RawValue;

use crate::{
    action::{Action, Amend, Consent},
    json,
    standing::standings,
    terminal::{confirm, say, say_json},
    text::{self, Program},
};

/// A ledger, and the person who acts on it.
#[derive(Debug)]
pub struct Inbox {
    /// The side of the ledger that decides.
    pub approver: Approver,
    /// Who acts.
    pub actor: Principal,
    /// Whether to print JSON.
    pub json: bool,
    /// The program whose commands these are.
    pub program: Program,
}

impl Inbox {
    /// Carries out one action, and prints what it leaves.
    pub async fn run(&self, action: Action) -> Result<()> {
        let Self { approver, actor, .. } = self;
        let proposal = match action {
            Action::List { state, limit, after } => {
                let query = state.map_or_else(Query::all, Query::in_state).with_limit(limit).after(after);
                let page = approver.list(query, actor).await?;
                return self.print(&json::page(&page), &text::page(&page));
            }
            Action::Audit { id } => {
                let events = approver.audit(id, actor).await?;
                return self.print(&json::audit(&events), &text::audit(&events));
            }
            Action::Show { id } => approver.get(id, actor).await?,
            Action::Approve { consent } => self.approve(&consent).await?,
            Action::Deny { id, reason } => {
                approver.deny(id, approver.get(id, actor).await?.digest(), actor, &reason).await?
            }
            Action::Revoke { id, reason, grant: false } => approver.revoke(id, actor, &reason).await?,
            Action::Revoke { id, reason, grant: true } => {
                let grant = approver.revoke_grant(id, actor, &reason).await?;
                return self.print(&grant, &text::grants(std::slice::from_ref(&grant)));
            }
            Action::Reconcile { id, finding, note } => {
                approver.reconcile(id, finding.into(), actor, &note).await?
            }
            Action::Correct { id, finding, note } => {
                approver.correct(id, finding.into(), actor, &note).await?
            }
            Action::Grant { consent, reach } => {
                let shown =
                    self.confirmed(&consent, &format!("Approve it, and {} more?", reach.uses)).await?;
                let terms = reach.terms().with_note(consent.note);
                let digest = consent.digest.unwrap_or(shown.digest());
                let (_token, grant) = approver.grant(consent.id, digest, actor, &terms).await?;
                return self.print(&grant, &text::grants(std::slice::from_ref(&grant)));
            }
            Action::Grants => {
                let grants = approver.grants(actor).await?;
                return self.print(&grants, &text::grants(&grants));
            }
        };
        self.show(&proposal).await
    }

    /// Changes a proposal's arguments, and prints the one that replaces it. `context` gives the asker's context.
    pub async fn amend<C: Caller>(
        &self,
        Amend { id, changes, digest }: Amend,
        toolbox: &Toolbox<C>,
        context: impl FnOnce(&Principal) -> C,
    ) -> Result<()> {
        let old = self.approver.get(id, &self.actor).await?;
        // Values keep their text, so that no number is rounded.
        let mut arguments: BTreeMap<String, &RawValue> = serde_json::from_str(old.arguments())?;
        let changes: BTreeMap<String, &RawValue> = serde_json::from_str(&changes)
            .context(r#"the changes must be a JSON object, such as {"cents": 300}"#)?;
        arguments.extend(changes);

        let (arguments, digest) = (serde_json::to_string(&arguments)?, digest.unwrap_or(old.digest()));
        let new = toolbox.amend(&context(old.principal()), id, digest, &self.actor, &arguments).await?;
        self.show(&new).await
    }

    async fn approve(&self, consent: &Consent) -> Result<Proposal> {
        let Consent { id, digest, note, .. } = consent;
        let shown = self.confirmed(consent, "Approve it?").await?;
        match self.approver.approve_with_note(*id, digest.unwrap_or(shown.digest()), &self.actor, note).await
        {
            // No way of running it from here needs the token, so none is printed.
            Ok(_) | Err(ApprovalError::Waiting { .. }) => self.get(*id).await,
            Err(error) => Err(error.into()),
        }
    }

    /// The proposal, once the person has seen it and said yes, if this program asks.
    async fn confirmed(&self, consent: &Consent, question: &str) -> Result<Proposal> {
        let proposal = self.get(consent.id).await?;
        if consent.yes || !self.program.asks_first || !proposal.state().is_open() {
            return Ok(proposal);
        }
        let standings = standings(self.approver.approvals(), &proposal).await?;
        confirm(&format!("{}\n\n{question}", text::proposal(&proposal, &standings, None)))?;
        Ok(proposal)
    }

    async fn get(&self, id: ProposalId) -> Result<Proposal> {
        Ok(self.approver.get(id, &self.actor).await?)
    }

    async fn show(&self, proposal: &Proposal) -> Result<()> {
        let standings = standings(self.approver.approvals(), proposal).await?;
        let text = text::proposal(proposal, &standings, Some(&self.program));
        self.print(&json::in_full(proposal, &standings), &text)
    }

    fn print(&self, json: &impl serde::Serialize, text: &str) -> Result<()> {
        if self.json { say_json(json) } else { Ok(say(text)?) }
    }
}
