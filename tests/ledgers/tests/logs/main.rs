//! Tests that read everything that is logged, sqlx's own events included. That takes a process of their own.

mod facet_plans;
mod plans;
mod secrets;

use std::{
    collections::BTreeMap,
    fmt::Debug,
    mem,
    sync::{Mutex, Once},
};

use tracing::{Event, Subscriber, field::Field};
use tracing_subscriber::{Layer, layer::Context, prelude::*};

/// The fields of an event, by name.
type Fields = BTreeMap<&'static str, String>;

static EVENTS: Mutex<Vec<Fields>> = Mutex::new(Vec::new());

struct Recorder;

impl<S: Subscriber> Layer<S> for Recorder {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        struct Visitor(Fields);
        impl tracing::field::Visit for Visitor {
            fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
                self.0.insert(field.name(), format!("{value:?}"));
            }

            fn record_str(&mut self, field: &Field, value: &str) {
                self.0.insert(field.name(), value.to_owned());
            }
        }
        let mut visitor = Visitor(Fields::new());
        event.record(&mut visitor);
        EVENTS.lock().unwrap().push(visitor.0);
    }
}

/// What is logged on any thread while `work` runs.
async fn logged(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<Vec<Fields>> {
    static INSTALL: Once = Once::new();
    static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

    INSTALL.call_once(|| tracing_subscriber::registry().with(Recorder).init());
    let _turn = TURN.lock().await;
    EVENTS.lock().unwrap().clear();
    work.await?;
    Ok(mem::take(&mut EVENTS.lock().unwrap()))
}
