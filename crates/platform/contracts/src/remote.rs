//! Calls as bytes, for a service that lives in another process.

use std::{pin::Pin, sync::Arc};

use kernel::{OrInternal, Result, refusal};
use prost::{Message, bytes::Bytes};

use crate::{Service, async_trait};

#[derive(Clone, Copy, Debug)]
pub struct Method {
    pub path: &'static str,
    /// Safe to repeat: named `Get…`, `List…` or `Audit…`, or marked with `idempotency_level`.
    pub idempotent: bool,
    /// May take minutes: named `Audit…`, `Import…`, `Poll…`, `Reconcile…` or `Resync…`.
    pub slow: bool,
}

#[async_trait]
pub trait Transport: Send + Sync {
    async fn call(&self, service: Service, method: Method, request: Bytes) -> Result<Bytes>;
}

pub(crate) struct Remote {
    pub service: Service,
    pub transport: Arc<dyn Transport>,
}

impl Remote {
    pub async fn call<T: Message + Default>(&self, method: Method, request: impl Message) -> Result<T> {
        T::decode(self.transport.call(self.service, method, request.encode_to_vec().into()).await?)
            .or_internal()
    }
}

pub type Answer<'a, T = Bytes> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

pub(crate) fn answer<'a, Q: Message + Default, A: Message + 'a>(
    request: Bytes,
    method: impl FnOnce(Q) -> Answer<'a, A>,
) -> Answer<'a> {
    let called = Q::decode(request).map(method).map_err(|error| {
        refusal!(InvalidInput, "The request is malformed: {error}", "请求格式有误：{error}")
    });
    Box::pin(async { Ok(called?.await?.encode_to_vec().into()) })
}
