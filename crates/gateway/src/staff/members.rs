//! Members, as staff see them.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_members))
        .routes(routes!(get_member, update_member))
        .routes(routes!(list_points, adjust_points))
        .routes(routes!(issue_reset_link))
}

/// List members
#[utoipa::path(get, path = "/members", params(MemberQuery), responses((status = OK, body = MemberList)))]
async fn list_members(State(shop): State<Gateway>, Query(query): Query<MemberQuery>) -> Answer<MemberList> {
    Ok(Json(shop.services.accounts().list_members(query).await?))
}

/// Read a member
#[utoipa::path(get, path = "/members/{id}", responses((status = OK, body = Member)))]
async fn get_member(State(shop): State<Gateway>, Key(member_id): Key) -> Answer<Member> {
    Ok(Json(shop.services.accounts().get_member(MemberRef { member_id }).await?))
}

/// Disable or enable a member
#[utoipa::path(patch, path = "/members/{id}", responses((status = OK, body = Member)))]
async fn update_member(
    State(shop): State<Gateway>,
    Key(member_id): Key,
    Json(change): Json<MemberChange>,
) -> Answer<Member> {
    Ok(Json(shop.update_member(MemberChange { member_id, ..change }).await?))
}

/// List a member's ledger of points and growth
#[utoipa::path(
    get,
    path = "/members/{id}/points",
    params(PageQuery),
    responses((status = OK, body = PointEntryList)),
)]
async fn list_points(
    State(shop): State<Gateway>,
    Key(member_id): Key,
    Query(query): Query<PageQuery>,
) -> Answer<PointEntryList> {
    Ok(Json(shop.services.points().list_point_entries(query.of(member_id)).await?))
}

/// Add to or take from a member's points
#[utoipa::path(post, path = "/members/{id}/points", responses((status = OK, body = Standing)))]
async fn adjust_points(
    State(shop): State<Gateway>,
    Key(member_id): Key,
    Json(adjustment): Json<PointAdjustment>,
) -> Answer<Standing> {
    Ok(Json(shop.services.points().adjust_points(PointAdjustment { member_id, ..adjustment }).await?))
}

/// Issue a one-time link with which the member chooses a new password
#[utoipa::path(post, path = "/members/{id}/reset-link", responses((status = OK, body = ResetLink)))]
async fn issue_reset_link(State(shop): State<Gateway>, Key(member_id): Key) -> Answer<ResetLink> {
    Ok(Json(shop.services.password_resets().issue_reset_link(MemberRef { member_id }).await?))
}
