//! The request that a piece of work belongs to. It travels with calls and is stored with messages.

use std::{collections::HashMap, fmt};

use opentelemetry::{propagation::TextMapPropagator, trace::TraceContextExt};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::{Registry, registry::LookupSpan};

const TRACEPARENT: &str = "traceparent";

#[derive(Clone, Debug, Default)]
pub struct Origin {
    request_id: u64,
    /// W3C trace context. Empty unless traces are collected.
    traceparent: String,
}

impl Origin {
    /// A new request, perhaps within a caller's trace.
    pub fn begin(traceparent: Option<&str>) -> Self {
        Self { request_id: rand::random(), traceparent: traceparent.unwrap_or_default().into() }
    }

    /// Reads what [`Self::current`] wrote. Anything else begins a new request.
    pub fn read(written: &str) -> Self {
        let (request_id, traceparent) = written.split_once(' ').unwrap_or((written, ""));
        u64::from_str_radix(request_id, 16).map_or_else(
            |_| Self::begin(None),
            |request_id| Self { request_id, traceparent: traceparent.into() },
        )
    }

    /// The running task's origin, as text. Empty for work that no request caused.
    pub fn current() -> String {
        let found = Span::current().with_subscriber(|(id, dispatch)| {
            dispatch.downcast_ref::<Registry>()?.span(id)?.extensions().get::<Self>().cloned()
        });
        found
            .flatten()
            .map(|origin| format!("{} {}", origin.request_id(), origin.traceparent))
            .unwrap_or_default()
    }

    pub fn request_id(&self) -> impl fmt::Display + use<> {
        let id = self.request_id;
        fmt::from_fn(move |formatter| write!(formatter, "{id:016x}"))
    }

    /// A span for work done on this request's behalf. `kind` is OpenTelemetry's, such as `server`.
    pub fn span(mut self, kind: &'static str, name: &str) -> Span {
        // At this level, so that no log filter takes the request id away from a warning.
        let span = tracing::error_span!(
            parent: None, "work", request_id = %self.request_id(), otel.name = name, otel.kind = kind
        );
        let propagator = TraceContextPropagator::new();
        if !self.traceparent.is_empty() {
            let carrier = HashMap::from([(TRACEPARENT.to_owned(), std::mem::take(&mut self.traceparent))]);
            let _ = span.set_parent(propagator.extract(&carrier));
        }
        let context = span.context();
        if context.span().span_context().is_valid() {
            let mut carrier = HashMap::new();
            propagator.inject_context(&context, &mut carrier);
            self.traceparent = carrier.remove(TRACEPARENT).unwrap_or_default();
        }
        span.with_subscriber(|(id, dispatch)| {
            dispatch.downcast_ref::<Registry>()?.span(id)?.extensions_mut().insert(self);
            Some(())
        });
        span
    }
}
