//! A member's account, addresses and points.

use crate::prelude::*;

pub(super) fn open_routes() -> Routes {
    Routes::new()
        .routes(routes!(register))
        .routes(routes!(log_in))
        .routes(routes!(request_password_reset))
        .routes(routes!(reset_password))
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_me))
        .routes(routes!(change_password))
        .routes(routes!(list_my_points))
        .routes(routes!(list_addresses, add_address))
        .routes(routes!(replace_address, delete_address))
}

#[derive(serde::Serialize, utoipa::ToSchema)]
struct Session {
    /// Good for 30 days, as `Authorization: Bearer …`.
    token: String,
    member: Ref,
}

impl From<(Account, String)> for Session {
    fn from((account, token): (Account, String)) -> Self {
        Self { token, member: Ref { id: account.id } }
    }
}

/// Register with an e-mail address or a phone number
#[utoipa::path(post, path = "/auth/register", responses((status = OK, body = Session)))]
async fn register(
    State(shop): State<Gateway>,
    ClientAddress(from): ClientAddress,
    Json(credentials): Json<Credentials>,
) -> Answer<Session> {
    Ok(Json(shop.register(credentials, from).await?.into()))
}

/// Log in
#[utoipa::path(post, path = "/auth/login", responses((status = OK, body = Session)))]
async fn log_in(
    State(shop): State<Gateway>,
    ClientAddress(from): ClientAddress,
    Json(credentials): Json<Credentials>,
) -> Answer<Session> {
    Ok(Json(shop.log_in(Audience::Member, credentials, from).await?.into()))
}

/// Read your account
#[utoipa::path(get, path = "/me", responses((status = OK, body = Member)))]
async fn get_me(State(shop): State<Gateway>, Extension(me): Extension<Account>) -> Answer<Member> {
    Ok(Json(shop.services.accounts().get_member(MemberRef { member_id: me.id }).await?))
}

/// Change your password, which ends your other tokens
#[utoipa::path(post, path = "/me/password", responses((status = OK, body = Session)))]
async fn change_password(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Json(change): Json<PasswordChange>,
) -> Answer<Session> {
    Ok(Json(shop.change_password(Audience::Member, &me, change).await?.into()))
}

/// List your ledger of points and growth
#[utoipa::path(get, path = "/me/points", params(PageQuery), responses((status = OK, body = PointEntryList)))]
async fn list_my_points(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Query(query): Query<PageQuery>,
) -> Answer<PointEntryList> {
    Ok(Json(shop.services.points().list_point_entries(query.of(me.id)).await?))
}

/// List your addresses
#[utoipa::path(get, path = "/me/addresses", responses((status = OK, body = AddressList)))]
async fn list_addresses(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
) -> Answer<AddressList> {
    Ok(Json(shop.services.addresses().list_addresses(MemberRef { member_id: me.id }).await?))
}

/// Add an address
#[utoipa::path(post, path = "/me/addresses", responses((status = OK, body = Address)))]
async fn add_address(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Json(address): Json<Address>,
) -> Answer<Address> {
    let change = AddressChange { member_id: me.id, address_id: None, address: Some(address) };
    Ok(Json(shop.services.addresses().save_address(change).await?))
}

/// Replace an address
#[utoipa::path(put, path = "/me/addresses/{id}", responses((status = OK, body = Address)))]
async fn replace_address(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(id): Key,
    Json(address): Json<Address>,
) -> Answer<Address> {
    let change = AddressChange { member_id: me.id, address_id: Some(id), address: Some(address) };
    Ok(Json(shop.services.addresses().save_address(change).await?))
}

/// Delete an address
#[utoipa::path(delete, path = "/me/addresses/{id}", responses((status = NO_CONTENT)))]
async fn delete_address(
    State(shop): State<Gateway>,
    Extension(me): Extension<Account>,
    Key(id): Key,
) -> Result<NoContent, Problem> {
    shop.services.addresses().delete_address(OwnRef { member_id: me.id, id }).await?;
    Ok(NoContent)
}

/// Ask for a link to choose a new password
#[utoipa::path(post, path = "/auth/password-reset", responses((status = OK, body = ResetAnswer)))]
async fn request_password_reset(
    State(shop): State<Gateway>,
    ClientAddress(from): ClientAddress,
    Json(request): Json<ResetRequest>,
) -> Answer<ResetAnswer> {
    Ok(Json(shop.request_reset(request, from).await?))
}

/// Choose a new password with the link's token
#[utoipa::path(put, path = "/auth/password-reset", responses((status = OK, body = Session)))]
async fn reset_password(State(shop): State<Gateway>, Json(reset): Json<PasswordReset>) -> Answer<Session> {
    Ok(Json(shop.reset_password(reset).await?.into()))
}
