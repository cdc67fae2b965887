//! The one door for staff, whether they come by the API or by the console: it checks the permission
//! that a path needs, and puts every write in the audit log.

use axum::{
    extract::Request,
    http::{Method, Uri},
    middleware::Next,
    response::Response,
};
use contracts::*;
use kernel::{Result, refuse};
use serde_json::Value;

use crate::{Audience, Gateway};

const LONGEST_DETAIL: usize = 2_000;
const LONGEST_ONCE: usize = 64;

/// `path` is what follows `/admin`. A part of the shop that is not listed needs the highest permission.
pub fn permission_for(path: &str) -> Option<Permission> {
    let mut parts = path.split('/').skip(1);
    Some(match (parts.next().unwrap_or_default(), parts.nth(1)) {
        ("" | "auth" | "password", _) => return None,
        ("stock", _) | ("skus", Some("stock")) => Permission::Stock,
        ("products" | "skus" | "categories" | "brands" | "images" | "imports", _) => Permission::Catalogue,
        ("orders" | "carriers", _) => Permission::Orders,
        ("after-sales" | "refunds" | "payment-mismatches" | "invoices", _) => Permission::Refunds,
        ("members" | "levels", _) => Permission::Members,
        ("coupons" | "offers" | "flash-sales" | "campaigns" | "home" | "freight-templates", _) => {
            Permission::Promotions
        }
        ("books" | "api-keys", _) => Permission::Records,
        ("printing", _) => Permission::Printing,
        ("sales" | "audit", _) => Permission::Reports,
        ("settings" | "messages" | "dead-letters" | "sweep-failures", _) => Permission::Settings,
        _ => Permission::Staff,
    })
}

impl Gateway {
    /// `sent` is the request's JSON or form. A write that cannot be logged is not carried out.
    pub async fn as_staff(
        &self,
        staff: Account,
        uri: Uri,
        mut sent: Value,
        mut request: Request,
        next: Next,
    ) -> Result<Response> {
        if let Some(permission) = permission_for(uri.path().split_once("/admin").unwrap_or_default().1) {
            require(&staff, permission)?;
        }
        let (method, login) = (request.method().clone(), staff.login.clone());
        request.extensions_mut().insert(staff);
        if matches!(method, Method::GET | Method::HEAD) {
            return Ok(next.run(request).await);
        }

        let once = sent.as_object_mut().and_then(|fields| fields.remove("_once")).map(|key| key.to_string());
        let once = once.map(|key| key.chars().take(LONGEST_ONCE).collect());
        let path = uri.path_and_query().map(ToString::to_string).unwrap_or_default();
        let detail = if sent.is_null() { String::new() } else { without_secrets(sent).to_string() };
        let [path, detail] = [path, detail].map(|text| text.chars().take(LONGEST_DETAIL).collect());
        let action = StaffAction {
            staff: login,
            method: method.to_string(),
            path,
            detail,
            once,
            ..StaffAction::default()
        };
        let Ref { id } = self.services.staff_log().begin_staff_action(action).await?;
        let response = next.run(request).await;
        let status = Some(response.status().as_u16().into());
        if let Err(error) =
            self.services.staff_log().end_staff_action(StaffAction { id, status, ..Default::default() }).await
        {
            tracing::warn!(%error, "the outcome of a staff write was not logged");
        }
        Ok(response)
    }

    /// By a staff token, or by an API key.
    pub(crate) async fn staff_or_key(&self, bearer: &str) -> Result<Account> {
        if !bearer.starts_with(API_KEY_PREFIX) {
            return self.authenticate(Audience::Staff, bearer).await;
        }
        let key = self.services.api_keys().verify_api_key(ApiKeySecret { key: bearer.into() }).await?;
        Ok(Account { login: format!("key:{}", key.name), permissions: key.permissions, ..Account::default() })
    }

    /// A stocktake sets stock, which the right to the catalogue does not cover.
    pub async fn import_products(
        &self,
        staff: &Account,
        import: ProductImport,
    ) -> Result<ProductImportReport> {
        if import.stocktake {
            require(staff, Permission::Stock)?;
        }
        self.services
            .product_files()
            .import_products(ProductImport { staff: staff.login.clone(), ..import })
            .await
    }

    /// Nobody can give a key more than they have themselves.
    pub async fn create_api_key(&self, staff: &Account, draft: ApiKeyDraft) -> Result<IssuedApiKey> {
        draft.permissions().try_for_each(|permission| require(staff, permission))?;
        self.services.api_keys().create_api_key(draft).await
    }
}

fn require(staff: &Account, permission: Permission) -> Result<()> {
    if !staff.may(permission) {
        let name = permission.name();
        refuse!(Forbidden, "This needs the permission “{name}”.", "此操作需要“{name}”权限。");
    }
    Ok(())
}

fn without_secrets(mut sent: Value) -> Value {
    let Some(fields) = sent.as_object_mut() else { return Value::Null };
    fields.retain(|name, _| !name.contains("password") && name != "key");
    // An address can hold a password too.
    fields.retain(|name, value| name != "url" || !value.to_string().contains('@'));
    sent
}
