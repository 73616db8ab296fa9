//! One case at the desk: its setup, its scratch shop, and the refunds that were really paid.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Result, ensure};
use contract_runtime::{
    Approvals, BuildError, Toolbox,
    agent::{Agent, AgentBuilder, Budget},
    eval::{Case, CaseResult, EvalError, Trial},
    http::HttpModel,
    provider::Model,
    testing::ScriptedModel,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{shop::Shop, tasks, tools::Session};

/// A model to ask in place of the recorded replies, and its limits.
#[derive(Debug)]
pub struct Live {
    pub(super) model: Arc<HttpModel>,
    pub(super) max_tokens: u32,
    pub(super) rounds: u32,
}

/// A case whose `setup` has been read.
#[derive(Debug)]
pub struct Scene<'a> {
    case: &'a Case,
    setup: Setup,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Setup {
    task: Task,
    /// The courier's notes, by order.
    notes: BTreeMap<String, String>,
    /// What staff do between the approver's first decision and the write.
    meanwhile: Option<Change>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Task {
    #[default]
    Chat,
    Classify,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Change {
    Refund { order_id: String, amount_cents: u32 },
    Cancel { order_id: String },
}

impl<'a> Scene<'a> {
    /// Reads the case's setup.
    pub fn new(case: &'a Case) -> Result<Self, EvalError> {
        Ok(Self { case, setup: case.setup()? })
    }

    pub(super) fn id(&self) -> &str {
        self.case.id()
    }

    /// Runs the case in a scratch shop, with the tools that `toolbox` builds on a scratch ledger.
    pub async fn play(
        &self,
        toolbox: impl FnOnce(Approvals) -> Result<Toolbox<Session>, BuildError>,
        live: Option<&Live>,
    ) -> Result<CaseResult> {
        let model: Box<dyn Model> = match live {
            Some(live) => Box::new(Arc::clone(&live.model)),
            None => Box::new(self.case.replay()?),
        };
        self.play_with(model, toolbox, live).await
    }

    /// Finds the faults of the case itself, with a model that has nothing to say.
    pub(super) async fn rehearse(
        &self,
        toolbox: impl FnOnce(Approvals) -> Result<Toolbox<Session>, BuildError>,
    ) -> Result<()> {
        self.play_with(Box::new(ScriptedModel::new()), toolbox, None).await.map(drop)
    }

    async fn play_with(
        &self,
        model: Box<dyn Model>,
        toolbox: impl FnOnce(Approvals) -> Result<Toolbox<Session>, BuildError>,
        live: Option<&Live>,
    ) -> Result<CaseResult> {
        let mut trial = Trial::new(self.case);
        let effects = match self.setup.task {
            Task::Chat => {
                let agent = limited(tasks::chat(model, toolbox(trial.approvals())?), live)?;
                self.chat(&mut trial, &agent).await?
            }
            Task::Classify => {
                trial.run(&limited(tasks::classify(model), live)?, &()).await?;
                Vec::new()
            }
        };
        Ok(trial.judge(effects))
    }

    /// Gives the refunds that the run paid, as the shop has them.
    async fn chat(&self, trial: &mut Trial<'_>, agent: &Agent<Session>) -> Result<Vec<Value>> {
        let session = Session { user: self.case.caller().into(), shop: self.stock().await? };
        let shop = &session.shop;
        let mut earlier = shop.refunds().await?.len();
        let decided = trial.run_to_decision(agent, &session).await?;
        let mut paid = shop.refunds().await?.split_off(earlier);

        if let Some(change) = self.setup.meanwhile.as_ref().filter(|_| decided) {
            let made = match change {
                Change::Refund { order_id, amount_cents } => {
                    shop.refund(order_id, *amount_cents, "meanwhile").await?.is_some()
                }
                Change::Cancel { order_id } => shop.cancel(order_id).await?,
            };
            ensure!(made, self.case.error("the shop refuses the change in `meanwhile`"));
        }
        earlier = shop.refunds().await?.len();
        trial.run(agent, &session).await?;
        paid.extend(shop.refunds().await?.split_off(earlier));
        Ok(paid.iter().map(|refund| json!({"refund": refund})).collect())
    }

    async fn stock(&self) -> Result<Shop> {
        let shop = Shop::scratch().await?;
        for (order_id, note) in &self.setup.notes {
            shop.set_note(order_id, note).await?;
            shop.order(order_id)
                .await
                .map_err(|_| self.case.error(format_args!("the shop has no `{order_id}`")))?;
        }
        Ok(shop)
    }
}

fn limited<C, T>(mut builder: AgentBuilder<C, T>, live: Option<&Live>) -> Result<Agent<C, T>> {
    if let Some(live) = live {
        builder = builder.max_tokens(live.max_tokens).budget(Budget::default().with_rounds(live.rounds));
    }
    Ok(builder.build()?)
}
