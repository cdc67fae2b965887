//! The one door for staff, whether they come by the API or by the console: it checks the permission
//! that a path needs, and puts every write in the audit log.

use axum::{
    extract::Request,
    http::{Method, Uri},
    middleware::Next,
    response::Response,
};
use contracts::*;
use kernel::{Result, refuse, validate};
use serde_json::Value;

use crate::{Audience, Gateway, logged};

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

/// Who asks, and what the audit log is told of it.
pub struct StaffRequest {
    pub staff: Account,
    /// If they came with an API key. Two keys can have one name.
    pub api_key_id: Option<i64>,
    pub uri: Uri,
    /// The JSON or the form.
    pub sent: Value,
    /// Of one sender's writes with the same key, only the first is carried out.
    pub idempotency_key: Option<String>,
}

impl StaffRequest {
    fn into_action(self, method: &Method) -> Result<StaffAction> {
        let Self { staff, api_key_id, uri, sent, idempotency_key } = self;
        let once = idempotency_key.as_deref().map(validate::idempotency_key).transpose()?.map(|key| {
            let scoped = format!("{} {} {key}", staff.id, api_key_id.unwrap_or(0));
            hex::encode(kernel::digest(scoped.as_bytes()))
        });
        Ok(StaffAction {
            staff: staff.login,
            method: method.to_string(),
            path: uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
            detail: if sent.is_null() { String::new() } else { without_secrets(sent).to_string() },
            once,
            ..StaffAction::default()
        })
    }
}

impl Gateway {
    pub async fn as_staff(&self, asked: StaffRequest, mut request: Request, next: Next) -> Result<Response> {
        if let Some(permission) = permission_for(asked.uri.path().split_once("/admin").unwrap_or_default().1)
        {
            require(&asked.staff, permission)?;
        }
        request.extensions_mut().insert(asked.staff.clone());
        if matches!(*request.method(), Method::GET | Method::HEAD) {
            return Ok(next.run(request).await);
        }
        let action = asked.into_action(request.method())?;
        logged(&self.services, action, next.run(request), |response| response.status().as_u16()).await
    }

    /// By a staff token, or by an API key, whose id comes too.
    pub(crate) async fn staff_or_key(&self, bearer: &str) -> Result<(Account, Option<i64>)> {
        if !bearer.starts_with(API_KEY_PREFIX) {
            return Ok((self.authenticate(Audience::Staff, bearer).await?, None));
        }
        let key = self.services.api_keys().verify_api_key(ApiKeySecret { key: bearer.into() }).await?;
        let login = format!("key:{}", key.name);
        Ok((Account { login, permissions: key.permissions, ..Account::default() }, Some(key.id)))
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
