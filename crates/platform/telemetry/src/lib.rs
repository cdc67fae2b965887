//! Logs, traces and metrics, and what ties the work of several processes to one request.

mod metrics;
mod origin;

use std::{io::IsTerminal, time::Duration};

use anyhow::Result;
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::{Resource, trace::SdkTracerProvider};
use tracing::Level;
use tracing_subscriber::{
    EnvFilter, Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

pub use crate::{metrics::Metrics, origin::Origin};

pub struct Options<'a> {
    pub filter: &'a str,
    pub json: bool,
    /// The base address of an OTLP/HTTP collector.
    pub collector: Option<&'a str>,
    pub process_name: String,
}

/// Sends the last spans when it is dropped.
pub struct Running(Option<SdkTracerProvider>);

/// Call before the async runtime starts, since the exporter has threads of its own.
pub fn start(options: Options) -> Result<Running> {
    let logs = fmt::layer().with_writer(std::io::stderr);
    let logs = match options.json {
        true => logs.json().flatten_event(true).with_span_list(false).boxed(),
        false => logs.with_ansi(std::io::stderr().is_terminal()).boxed(),
    };
    // The broker's client would repeat, at length, each failure that the bus reports,
    // and PostgreSQL's would pass on notices that tables exist.
    let filter = EnvFilter::try_new(format!("lapin=off,tokio_postgres=warn,{}", options.filter))?;
    let provider =
        options.collector.map(|collector| provider(collector, options.process_name)).transpose()?;
    let traces = provider.as_ref().map(|provider| {
        let ours = Targets::new().with_target("suanpan", Level::INFO);
        tracing_opentelemetry::layer().with_tracer(provider.tracer("suanpan")).with_filter(ours)
    });
    tracing_subscriber::registry().with(logs.with_filter(filter)).with(traces).try_init()?;
    Ok(Running(provider))
}

fn provider(collector: &str, process_name: String) -> Result<SdkTracerProvider> {
    let endpoint = format!("{}/v1/traces", collector.trim_end_matches('/'));
    let exporter = SpanExporter::builder().with_http().with_endpoint(endpoint).build()?;
    let resource = Resource::builder().with_service_name(process_name).build();
    Ok(SdkTracerProvider::builder().with_batch_exporter(exporter).with_resource(resource).build())
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(provider) = &self.0 {
            let _ = provider.shutdown_with_timeout(Duration::from_secs(3));
        }
    }
}
