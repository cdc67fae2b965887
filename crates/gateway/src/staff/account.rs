//! Logging in as staff.

use crate::prelude::*;

pub(super) fn open_routes() -> Routes {
    Routes::new().routes(routes!(log_in_staff))
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(change_staff_password))
}

#[derive(serde::Serialize, utoipa::ToSchema)]
struct StaffSession {
    /// Good for 12 hours, as `Authorization: Bearer …`.
    token: String,
}

impl From<(Account, String)> for StaffSession {
    fn from((_, token): (Account, String)) -> Self {
        Self { token }
    }
}

/// Log in as staff
#[utoipa::path(post, path = "/auth/login", responses((status = OK, body = StaffSession)))]
async fn log_in_staff(
    State(shop): State<Gateway>,
    ClientAddress(from): ClientAddress,
    Json(credentials): Json<Credentials>,
) -> Answer<StaffSession> {
    Ok(Json(shop.log_in(Audience::Staff, credentials, from).await?.into()))
}

/// Change your password, which ends your other tokens
#[utoipa::path(post, path = "/auth/password", responses((status = OK, body = StaffSession)))]
async fn change_staff_password(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Json(change): Json<PasswordChange>,
) -> Answer<StaffSession> {
    Ok(Json(shop.change_password(Audience::Staff, &me, change).await?.into()))
}
