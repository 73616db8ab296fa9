//! The compiled forms of one strict schema, and which of them a call goes through.

use std::borrow::Cow;

use serde_json::Value;

use super::{
    adapt::translate::{translate, unwrapped},
    compile::{Purpose, compile},
    error::SchemaError,
    lenient::{self, Coercion},
    limits::Limits,
    node::Graph,
    problems::Problems,
    settle::{Settled, is_single, respell_single, settle_defaults},
    strict::StrictSchema,
    walk,
};

/// A call's arguments as text. The two forms differ where a schema is adapted.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Arguments<'t> {
    /// As the model wrote them.
    Sent(&'t str),
    /// As `InputSchema::canonical` gave them, which is how the function gets them.
    Stored(&'t str),
}

#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub(super) struct Graphs {
    /// For what the model writes.
    sent: Graph,
    /// For the canonical form, if the type has an `f32`. It also respells those, which a read can do without.
    rounding: Option<Box<Graph>>,
    /// For the arguments as the function gets them, if they are translated.
    pub(super) received: Option<Box<Graph>>,
    /// For lenient mode, if a made-up `null` could erase a property. Here such a property may be missing.
    repairing: Option<Box<Graph>>,
    is_lenient: bool,
    is_typed: bool,
    is_imported: bool,
    is_wrapped: bool,
    /// What is wrong with the first default that breaks its own schema.
    pub(super) unfit_default: Option<SchemaError>,
}

impl Graphs {
    pub(super) fn of(strict: &StrictSchema) -> Result<Self, SchemaError> {
        let (is_typed, is_imported, is_wrapped) =
            (strict.is_typed(), strict.is_imported(), strict.is_wrapped());
        let mut sent = compile(strict.annotated(), Purpose::Arguments)?;
        // An imported default that does not fit is left out, which an approver can see.
        let unfit_default = settle_defaults(&mut sent).filter(|_| !is_imported);
        let mut rounding = None;
        if is_typed && sent.nodes.iter().any(|node| is_single(&node.number)) {
            rounding = Some(rounding_graph(strict.annotated())?);
        }
        let received = match strict.received() {
            Some(received) if is_typed => Some(rounding_graph(received)?),
            Some(received) => Some(Box::new(compile(received, Purpose::Verdict)?)),
            None => None,
        };
        let mut repairing = None;
        if !is_typed && !strict.erased_by_null().is_empty() {
            repairing = lenient_graph(strict).map(Box::new);
        }
        Ok(Self {
            sent,
            rounding,
            received,
            repairing,
            is_lenient: false,
            is_typed,
            is_imported,
            is_wrapped,
            unfit_default,
        })
    }

    /// Lenient mode cannot write "left out" as `null` where that would erase a field. So from now on the parser
    /// itself lets such a property be missing.
    pub(super) fn allow_missing(&mut self) {
        self.is_lenient = true;
    }

    /// The graph for what a model wrote.
    #[inline]
    fn for_sent(&self, text: &str, limits: &Limits) -> &Graph {
        // Text that is right as it stands keeps its meaning. With less required, another branch could take it.
        if let Some(repairing) = &self.repairing
            && self.is_lenient
            && walk::check(&self.sent, self.sent.root, text, limits.depth()).is_none()
        {
            return repairing;
        }
        &self.sent
    }

    /// Makes `text`, which holds `arguments`, ready to decode. A Rust type supplies its own defaults.
    #[inline]
    pub(super) fn prepare(
        &self,
        text: &mut Settled<'_>,
        arguments: Arguments<'_>,
        limits: &Limits,
    ) -> Result<(), Problems> {
        match (&self.received, arguments) {
            (None, _) => text.settle(self.for_sent(&text.text, limits), limits, !self.is_typed),
            (Some(received), Arguments::Stored(_)) => text.settle(received, limits, false),
            (Some(received), Arguments::Sent(_)) => {
                *text = self.translated(&text.text, [&self.sent, received], limits, !self.is_typed)?;
                Ok(())
            }
        }
    }

    /// What the model wrote, with every default filled in and every number as the function receives it.
    pub(super) fn written_out<'t>(&self, text: &'t str, limits: &Limits) -> Result<Settled<'t>, Problems> {
        let sent = self.rounding.as_deref().unwrap_or_else(|| self.for_sent(text, limits));
        if let Some(received) = &self.received {
            return self.translated(text, [sent, received], limits, true);
        }
        let mut settled = Settled::written(text);
        settled.settle(sent, limits, true)?;
        Ok(settled)
    }

    pub(super) fn coerce(&self, text: &str, limits: &Limits) -> Option<(String, Vec<Coercion>)> {
        lenient::coerce(self.repairing.as_deref().unwrap_or(&self.sent), text, limits, self.is_imported)
    }

    /// Checks `text` as the model wrote it, translates it, and checks it as the function gets it.
    fn translated(
        &self,
        text: &str,
        [sent, received]: [&Graph; 2],
        limits: &Limits,
        fill_defaults: bool,
    ) -> Result<Settled<'static>, Problems> {
        let attempt = |fill_defaults| {
            let mut written = Settled::written(text);
            written.settle(sent, limits, fill_defaults)?;
            let mut text = translate(sent, &written.text, &written.notes, limits)?;
            if self.is_wrapped {
                text = unwrapped(&text).into();
            }
            let mut translated = Settled { text: Cow::Owned(text), notes: Vec::new() };
            translated.settle(received, limits, false).map(|()| translated)
        };
        match attempt(fill_defaults) {
            // A tag that is filled in can break a rule of an imported schema, such as "not both". It is then left out.
            Err(_) if self.is_imported && sent.defaults.iter().any(|default| default.value.is_some()) => {
                attempt(false)
            }
            translated => translated,
        }
    }
}

fn lenient_graph(strict: &StrictSchema) -> Option<Graph> {
    let mut graph = compile(&strict.lenient(), Purpose::Arguments).ok()?;
    settle_defaults(&mut graph);
    Some(graph)
}

/// A graph that also respells each `f32` as the function receives it.
fn rounding_graph(schema: &Value) -> Result<Box<Graph>, SchemaError> {
    let mut graph = compile(schema, Purpose::Arguments)?;
    graph.nodes.iter_mut().map(|node| &mut node.number).for_each(respell_single);
    settle_defaults(&mut graph);
    Ok(Box::new(graph))
}
