use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
};

use tracing::{
    Dispatch, Event, Level, Subscriber,
    field::{Field, Visit},
    span::{Attributes, Id, Record},
    subscriber::DefaultGuard,
};
use tracing_subscriber::{Layer, layer::Context, prelude::*, registry, registry::LookupSpan};

/// The spans and events of this thread, from its creation until it is dropped.
#[derive(Debug)]
pub struct Trace {
    recorder: Recorder,
    _guard: DefaultGuard,
}

/// One span, with its fields as text.
#[derive(Debug, Clone)]
pub struct SpanRecord {
    name: &'static str,
    parent: Option<&'static str>,
    fields: Fields,
}

impl SpanRecord {
    /// A field's value, if it was recorded.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.0.get(name).map(String::as_str)
    }

    /// The name of the span that it is in.
    #[must_use]
    pub fn parent(&self) -> Option<&str> {
        self.parent
    }
}

impl Trace {
    /// Starts recording.
    #[must_use]
    pub fn capture() -> Self {
        // With only one subscriber alive, `tracing` lets a thread that has none switch a call site off for all.
        static SECOND: LazyLock<Dispatch> = LazyLock::new(|| Dispatch::new(registry()));
        LazyLock::force(&SECOND);

        let recorder = Recorder::default();
        Self { _guard: tracing::subscriber::set_default(registry().with(recorder.clone())), recorder }
    }

    /// The spans of this name, in the order of their start.
    #[must_use]
    pub fn spans(&self, name: &str) -> Vec<SpanRecord> {
        self.recorder.lock().spans.iter().filter(|span| span.name == name).cloned().collect()
    }

    /// The fields of each event at `level`, as one line.
    #[must_use]
    pub fn events(&self, level: Level) -> Vec<String> {
        let recorded = self.recorder.lock();
        recorded
            .events
            .iter()
            .filter(|(at, _)| *at == level)
            .map(|(_, fields)| format!("{:?}", fields.0))
            .collect()
    }

    /// The events at error level.
    #[must_use]
    pub fn errors(&self) -> Vec<String> {
        self.events(Level::ERROR)
    }
}

#[derive(Debug, Clone, Default)]
struct Recorder(Arc<Mutex<Recorded>>);

#[derive(Debug, Default)]
struct Recorded {
    spans: Vec<SpanRecord>,
    positions: BTreeMap<u64, usize>,
    events: Vec<(Level, Fields)>,
}

impl Recorder {
    fn lock(&self) -> MutexGuard<'_, Recorded> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Recorder {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let parent = context.span(id).and_then(|span| span.parent()).map(|parent| parent.name());
        let mut span = SpanRecord { name: attributes.metadata().name(), parent, fields: Fields::default() };
        attributes.record(&mut span.fields);
        let recorded = &mut *self.lock();
        recorded.positions.insert(id.into_u64(), recorded.spans.len());
        recorded.spans.push(span);
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, _: Context<'_, S>) {
        let recorded = &mut *self.lock();
        values.record(&mut recorded.spans[recorded.positions[&id.into_u64()]].fields);
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        self.lock().events.push((*event.metadata().level(), fields));
    }
}

#[derive(Debug, Clone, Default)]
struct Fields(BTreeMap<&'static str, String>);

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name(), value.to_owned());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}
