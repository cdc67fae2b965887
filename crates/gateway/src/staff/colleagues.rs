//! Staff accounts, roles and the audit log.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_staff, create_staff))
        .routes(routes!(replace_staff))
        .routes(routes!(list_roles, create_role))
        .routes(routes!(replace_role, delete_role))
        .routes(routes!(list_staff_actions))
}

/// List the staff accounts
#[utoipa::path(get, path = "/staff", responses((status = OK, body = ColleagueList)))]
async fn list_staff(State(shop): State<Gateway>) -> Answer<ColleagueList> {
    Ok(Json(shop.services.staff().list_colleagues(Empty {}).await?))
}

/// Create a staff account
#[utoipa::path(post, path = "/staff", responses((status = OK, body = Colleague)))]
async fn create_staff(State(shop): State<Gateway>, Json(new): Json<Colleague>) -> Answer<Colleague> {
    Ok(Json(shop.services.staff().save_colleague(Colleague { id: 0, ..new }).await?))
}

/// Change a staff account's role or password, or disable it
#[utoipa::path(put, path = "/staff/{id}", responses((status = OK, body = Colleague)))]
async fn replace_staff(
    State(shop): State<Gateway>,
    Key(id): Key,
    Json(new): Json<Colleague>,
) -> Answer<Colleague> {
    Ok(Json(shop.services.staff().save_colleague(Colleague { id, ..new }).await?))
}

/// List the roles
#[utoipa::path(get, path = "/roles", responses((status = OK, body = RoleList)))]
async fn list_roles(State(shop): State<Gateway>) -> Answer<RoleList> {
    Ok(Json(shop.services.roles().list_roles(Empty {}).await?))
}

/// Create a role
#[utoipa::path(post, path = "/roles", responses((status = OK, body = Role)))]
async fn create_role(State(shop): State<Gateway>, Json(new): Json<Role>) -> Answer<Role> {
    Ok(Json(shop.services.roles().save_role(Role { id: 0, ..new }).await?))
}

/// Replace a role
#[utoipa::path(put, path = "/roles/{id}", responses((status = OK, body = Role)))]
async fn replace_role(State(shop): State<Gateway>, Key(id): Key, Json(new): Json<Role>) -> Answer<Role> {
    Ok(Json(shop.services.roles().save_role(Role { id, ..new }).await?))
}

/// Delete a role that nobody has
#[utoipa::path(delete, path = "/roles/{id}", responses((status = NO_CONTENT)))]
async fn delete_role(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.roles().delete_role(Ref { id }).await?;
    Ok(NoContent)
}

/// List staff's writes
#[utoipa::path(
    get,
    path = "/log",
    params(StaffActionQuery),
    responses((status = OK, body = StaffActionList)),
)]
async fn list_staff_actions(
    State(shop): State<Gateway>,
    Query(query): Query<StaffActionQuery>,
) -> Answer<StaffActionList> {
    Ok(Json(shop.services.staff_log().list_staff_actions(query).await?))
}
