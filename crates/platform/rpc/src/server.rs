//! Answers for this process's services, with health and reflection. Nothing is served without the secret.

use std::{sync::Arc, time::Instant};

use axum::{
    body::Body,
    extract::{Request, State},
    middleware::{Next, from_fn_with_state},
    response::Response,
    routing::post,
};
use bytes::Bytes;
use contracts::{DESCRIPTORS, Directory, OWNERS, Service};
use kernel::Key;
use telemetry::Origin;
use tokio::net::TcpListener;
use tonic::{
    Status,
    server::Grpc,
    service::Routes,
    transport::{Identity, ServerTlsConfig, server::TcpIncoming},
};
use tonic_health::ServingStatus;
use tracing::Instrument;

use crate::{Cluster, MODE_HEADER, MOST_BYTES, ORIGIN_HEADER, SERVICE_HEADER, codec::Verbatim, status};

pub struct Server {
    pub services: Arc<Directory>,
    pub hosted: Vec<Service>,
    pub cluster: Cluster,
    pub identity: Option<ServerIdentity>,
}

/// In PEM.
pub struct ServerIdentity {
    pub certificates: String,
    pub key: String,
}

impl Server {
    /// Checks the set-up, and returns the work of serving until `stop`.
    pub async fn serve(
        self,
        listener: TcpListener,
        stop: impl Future<Output = ()>,
    ) -> anyhow::Result<impl Future<Output = Result<(), tonic::transport::Error>>> {
        let (reporter, health) = tonic_health::server::health_reporter();
        let own = OWNERS.iter().filter(|(_, owner)| self.hosted.contains(owner)).map(|(name, _)| *name);
        let names: Vec<_> = own.chain(["suanpan.v1.Books", "suanpan.v1.Operations"]).collect();
        for name in &names {
            reporter.set_service_status(name, ServingStatus::Serving).await;
        }
        let reflection = || {
            let builder = tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .with_service_name("grpc.health.v1.Health");
            names.iter().fold(builder, |builder, name| builder.with_service_name(*name))
        };
        let standard = Routes::new(health)
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?);

        let mut transport = tonic::transport::Server::builder();
        if let Some(ServerIdentity { certificates, key }) = &self.identity {
            transport = transport
                .tls_config(ServerTlsConfig::new().identity(Identity::from_pem(certificates, key)))?;
        }
        let server = Arc::new(self);
        let router = standard
            .into_axum_router()
            .fallback_service(post(answer).with_state(server.clone()))
            .layer(from_fn_with_state(server, admit));
        let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
        Ok(transport.add_routes(router.into()).serve_with_incoming_shutdown(incoming, stop))
    }

    fn addressee(&self, request: &Request) -> Option<Service> {
        let name = request.uri().path().split('/').nth(1)?;
        let service = match OWNERS.iter().find(|(known, _)| *known == name) {
            Some((_, owner)) => *owner,
            None => header(request, SERVICE_HEADER)
                .map_or(self.hosted.first().copied(), |name| name.parse().ok())?,
        };
        self.hosted.contains(&service).then_some(service)
    }
}

fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers().get(name)?.to_str().ok()
}

async fn admit(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let offered = header(&request, "authorization").unwrap_or_default();
    if !Key::same(offered.as_bytes(), server.cluster.authorization().as_bytes()) {
        return Status::unauthenticated("the cluster secret is missing or wrong").into_http();
    }
    if header(&request, MODE_HEADER).is_some_and(|mode| Some(mode) != server.cluster.mode()) {
        return Status::failed_precondition("one process has --sandbox and the other does not").into_http();
    }
    next.run(request).await
}

async fn answer(State(server): State<Arc<Server>>, request: Request) -> Response {
    let path = &request.uri().path().to_owned();
    let unknown = || Status::unimplemented(format!("this process does not answer {path}"));
    let Some(service) = server.addressee(&request) else { return unknown().into_http() };
    let span = Origin::read(header(&request, ORIGIN_HEADER).unwrap_or_default()).span("server", path);
    let call = tower::service_fn(async |request: tonic::Request<Bytes>| {
        let started = Instant::now();
        let answer =
            server.services.answer_call(service, path, request.into_inner()).ok_or_else(unknown)?.await;
        metrics::histogram!("suanpan_grpc_duration_seconds", "method" => path.clone())
            .record(started.elapsed());
        answer.map(tonic::Response::new).map_err(|error| status::from_error(&error))
    });
    let mut grpc = Grpc::new(Verbatim).max_decoding_message_size(MOST_BYTES);
    grpc.unary(call, request).instrument(span).await.map(Body::new)
}
