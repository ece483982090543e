//! Collects what a relay logs, for JavaScript to print.

use std::fmt::{Debug, Write};
use std::sync::mpsc::{Receiver, Sender, channel};

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::{DefaultGuard, set_default};
use tracing::{Event, Level, Metadata, Subscriber};
use wasm_bindgen::prelude::*;

use crate::convert::object;

pub(super) struct Log {
    lines: Receiver<(Level, String)>,
    _subscription: DefaultGuard,
}

impl Log {
    pub fn start() -> Self {
        let (sender, lines) = channel();
        Self { lines, _subscription: set_default(Collector(sender)) }
    }

    pub fn poll(&self) -> JsValue {
        let describe =
            |(level, text): (Level, _)| object! { "level": level.as_str(), "text": text };
        self.lines.try_recv().map_or(JsValue::UNDEFINED, describe)
    }
}

struct Collector(Sender<(Level, String)>);

impl Subscriber for Collector {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event()
    }

    fn event(&self, event: &Event<'_>) {
        let mut text = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| match field.name() {
            "message" => _ = write!(text, "{value:?}"),
            name => _ = write!(text, " {name}={value:?}"),
        });
        self.0.send((*event.metadata().level(), text)).ok();
    }

    // A relay has no spans.

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
