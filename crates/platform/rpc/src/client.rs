//! Reaches a service at any of its addresses, in turn.

use std::{
    error::Error as _,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use backon::{ConstantBuilder, Retryable};
use bytes::Bytes;
use contracts::{Method, Service, Transport, async_trait};
use kernel::{Error, OrInternal, Result};
use telemetry::Origin;
use tonic::{
    Request, Status,
    client::Grpc,
    codegen::http::uri::PathAndQuery,
    metadata::{MetadataMap, MetadataValue},
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint},
};

use crate::{Cluster, MODE_HEADER, MOST_BYTES, ORIGIN_HEADER, SERVICE_HEADER, codec::Verbatim, status};

const DEADLINE: Duration = Duration::from_secs(30);
const SLOW_DEADLINE: Duration = Duration::from_mins(60);
/// For connecting, and for the answer to a ping. So a host that has gone is noticed long before a deadline.
const SILENCE: Duration = Duration::from_secs(3);
const RETRY_PAUSE: Duration = Duration::from_millis(20);
/// An error may carry a whole quote.
const MOST_HEADER_BYTES: u32 = 16 << 20;

pub struct Client {
    channels: Vec<Channel>,
    calls: AtomicUsize,
    credentials: MetadataMap,
}

impl Client {
    /// Connects on first use, and again whenever the connection is lost.
    pub fn new(urls: &[&str], cluster: &Cluster, authority: Option<&str>) -> anyhow::Result<Self> {
        let channel = |url: &&str| {
            let mut endpoint = Endpoint::from_shared(url.to_string())?
                .connect_timeout(SILENCE)
                .http2_keep_alive_interval(Duration::from_secs(1))
                .keep_alive_timeout(SILENCE)
                .http2_max_header_list_size(MOST_HEADER_BYTES);
            if url.starts_with("https:") {
                let tls = ClientTlsConfig::new().timeout(SILENCE);
                endpoint = endpoint.tls_config(match authority {
                    Some(pem) => tls.ca_certificate(Certificate::from_pem(pem)),
                    None => tls.with_native_roots(),
                })?;
            }
            anyhow::Ok(endpoint.connect_lazy())
        };
        let mut credentials = MetadataMap::new();
        credentials.insert("authorization", cluster.authorization().parse()?);
        if let Some(mode) = cluster.mode() {
            credentials.insert(MODE_HEADER, MetadataValue::from_static(mode));
        }
        let channels = urls.iter().map(channel).collect::<anyhow::Result<_>>()?;
        Ok(Self { channels, calls: AtomicUsize::new(0), credentials })
    }
}

#[async_trait]
impl Transport for Client {
    async fn call(&self, service: Service, method: Method, message: Bytes) -> Result<Bytes> {
        let mut metadata = self.credentials.clone();
        metadata.insert(SERVICE_HEADER, MetadataValue::from_static(service.name()));
        metadata.insert(ORIGIN_HEADER, Origin::current().trim().parse().or_internal()?);
        let mut turn = self.calls.fetch_add(1, Relaxed);
        let attempt = || {
            turn += 1;
            let request = Request::from_parts(metadata.clone(), Default::default(), message.clone());
            send(self.channels[turn % self.channels.len()].clone(), method, request)
        };
        let answer = attempt
            .retry(ConstantBuilder::new().with_delay(RETRY_PAUSE).with_max_times(self.channels.len()))
            .when(|status| was_never_sent(status) || method.idempotent && lost_its_connection(status));
        answer.await.map_err(|status| {
            status::to_error(&status).unwrap_or_else(|| {
                let cause = causes(&status).last().map_or(status.message().into(), ToString::to_string);
                Error::unavailable(format!("{service} did not answer {}: {cause}", method.path))
            })
        })
    }
}

async fn send(channel: Channel, method: Method, mut request: Request<Bytes>) -> Result<Bytes, Status> {
    request.set_timeout(if method.slow { SLOW_DEADLINE } else { DEADLINE });
    let mut grpc = Grpc::new(channel).max_decoding_message_size(MOST_BYTES);
    grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
    Ok(grpc.unary(request, PathAndQuery::from_static(method.path), Verbatim).await?.into_inner())
}

fn causes(status: &Status) -> impl Iterator<Item = &(dyn std::error::Error + 'static)> {
    std::iter::successors(status.source(), |&cause| cause.source())
}

fn was_never_sent(status: &Status) -> bool {
    causes(status).any(|cause| cause.is::<tonic::ConnectError>())
}

/// As opposed to being answered, or running out of time.
fn lost_its_connection(status: &Status) -> bool {
    status.source().is_some() && !causes(status).any(|cause| cause.is::<tonic::TimeoutExpired>())
}
