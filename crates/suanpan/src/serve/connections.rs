//! Accepting HTTP connections. A client that is slow or silent loses its own connection and costs nothing more.

use std::{
    net::{IpAddr, SocketAddr},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use axum::{Router, extract::Request, http::HeaderMap};
use gateway::ClientAddress;
use hyper::{
    body::{Body, Incoming},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use ipnet::IpNet;
use kernel::limits;
use tokio::{io::AsyncWriteExt, net::TcpListener, sync::Semaphore};
use tower::ServiceExt;
use tower_http::timeout::{DeadlineBody, TimeoutBody};

use super::Running;

const MOST_CONNECTIONS: usize = 4_096;
const LINGER: Duration = Duration::from_secs(2);
const MOST_HEADER_BYTES: usize = 64 << 10;
const SLOWEST_BYTES_A_SECOND: u64 = 32 << 10;

/// At the usual soft limit of 1,024, idle connections could leave the database without a file to open.
pub fn allow_enough_open_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};
        let (limit, wanted) = (getrlimit(Nofile), 2 * MOST_CONNECTIONS as u64);
        if limit.current.is_some_and(|current| current < wanted) {
            let allowed = limit.maximum.map_or(wanted, |maximum| maximum.min(wanted));
            if setrlimit(Nofile, Rlimit { current: Some(allowed), ..limit }).is_err() || allowed < wanted {
                tracing::warn!("the limit on open files should be {wanted} or more");
            }
        }
    }
}

#[derive(Clone)]
pub struct Clients {
    /// For a request's head, between the pieces of its body, and for an idle connection.
    pub patience: Duration,
    pub trusted_proxies: Arc<[IpNet]>,
}

impl Clients {
    pub fn serve(&self, running: &Running, mut listener: TcpListener, router: Router) {
        let (clients, stop, tasks) = (self.clone(), running.stop.clone(), running.tasks.clone());
        running.tasks.spawn(async move {
            let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new())
                .header_read_timeout(clients.patience)
                .max_buf_size(MOST_HEADER_BYTES);
            let mut next = async || {
                (places.clone().acquire_owned().await, axum::serve::Listener::accept(&mut listener).await)
            };
            while let Some((place, (mut stream, peer))) = stop.run_until_cancelled(next()).await {
                let _ = stream.set_nodelay(true);
                // Ends a connection whose client has stopped reading.
                #[cfg(target_os = "linux")]
                let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(clients.patience));
                let (clients, router) = (clients.clone(), router.clone());
                let service =
                    service_fn(move |request| router.clone().oneshot(clients.received(request, peer)));
                let (http, stop, serving) = (http.clone(), stop.clone(), tasks.token());
                tokio::spawn(async move {
                    {
                        let mut connection = pin!(http.serve_connection(TokioIo::new(&mut stream), service));
                        if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
                            connection.as_mut().graceful_shutdown();
                            let _ = connection.await;
                        }
                    }
                    drop(serving);
                    // Closing with bytes unread resets the connection, and the client may lose its answer.
                    let _ = stream.shutdown().await;
                    let _ =
                        tokio::time::timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink()))
                            .await;
                    drop(place);
                });
            }
        });
    }

    fn received(
        &self,
        mut request: Request<Incoming>,
        peer: SocketAddr,
    ) -> Request<TimeoutBody<DeadlineBody<Incoming>>> {
        let address = self.address(peer.ip(), request.headers());
        request.extensions_mut().insert(ClientAddress(address));
        let bytes = request.body().size_hint().exact().unwrap_or(u64::MAX).min(limits::UPLOAD_BYTES as u64);
        let deadline = self.patience + Duration::from_secs(bytes / SLOWEST_BYTES_A_SECOND);
        request.map(|body| TimeoutBody::new(self.patience, DeadlineBody::new(deadline, body)))
    }

    /// Each trusted proxy vouches for the address before it in `X-Forwarded-For`. Nobody else's word counts.
    fn address(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").iter().map(|line| line.to_str().unwrap_or_default());
        let mut hops = lines.flat_map(|line| line.split(',')).rev().map(|hop| hop.trim().parse::<IpAddr>());
        let mut address = peer.to_canonical();
        while self.trusted_proxies.iter().any(|proxy| proxy.contains(&address))
            && let Some(Ok(before)) = hops.next()
        {
            address = before.to_canonical();
        }
        address
    }
}
