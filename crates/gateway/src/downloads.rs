//! Files to download, for the API and the pages alike.

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use contracts::*;
use futures_util::{StreamExt, stream};
use kernel::Result;

use crate::Gateway;

impl Gateway {
    pub async fn invoice_download(&self, invoice: InvoiceRef) -> Result<Response> {
        let content = self.services.invoices().get_invoice_pdf(invoice).await?.content;
        Ok(attachment(&format!("invoice-{}.pdf", invoice.invoice_no), "application/pdf", content.into()))
    }

    pub async fn product_export(&self, chinese: bool) -> Result<Response> {
        let services = self.services.clone();
        csv("products.csv", move |cursor| {
            let services = services.clone();
            async move { services.product_files().get_product_export(ExportCursor { cursor, chinese }).await }
        })
        .await
    }

    pub async fn order_export(&self, query: OrderSummaryQuery, chinese: bool) -> Result<Response> {
        let services = self.services.clone();
        csv("orders.csv", move |cursor| {
            let (services, query) = (services.clone(), Some(OrderSummaryQuery { cursor, ..query.clone() }));
            async move { services.order_search().get_order_export(OrderExport { query, chinese }).await }
        })
        .await
    }
}

/// A piece is fetched only when the client has taken the one before. A failure midway breaks the download off.
async fn csv<F>(name: &str, piece: impl Fn(Option<i64>) -> F + Send + 'static) -> Result<Response>
where
    F: Future<Output = Result<CsvPiece>> + Send + 'static,
{
    let CsvPiece { content, next_cursor } = piece(None).await?;
    let rest = stream::try_unfold(next_cursor, move |cursor| {
        let next = cursor.is_some().then(|| piece(cursor));
        async move {
            let Some(next) = next else { return Ok(None) };
            tokio::task::yield_now().await;
            next.await.map(|piece| Some((piece.content, piece.next_cursor)))
        }
    });
    Ok(attachment(
        name,
        "text/csv; charset=utf-8",
        Body::from_stream(stream::iter([Ok(content)]).chain(rest)),
    ))
}

fn attachment(name: &str, content_type: &str, body: Body) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    ([(header::CONTENT_TYPE, content_type), (header::CONTENT_DISPOSITION, &disposition)], body)
        .into_response()
}
