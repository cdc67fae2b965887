//! An invoice as a download, for the API and the pages alike.

use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use contracts::InvoiceRef;
use kernel::Result;

use crate::Gateway;

impl Gateway {
    pub async fn invoice_download(&self, invoice: InvoiceRef) -> Result<Response> {
        let content = self.services.invoices().get_invoice_pdf(invoice).await?.content;
        let file = format!("attachment; filename=\"invoice-{}.pdf\"", invoice.invoice_no);
        Ok(([(header::CONTENT_TYPE, "application/pdf"), (header::CONTENT_DISPOSITION, &file)], content)
            .into_response())
    }
}
