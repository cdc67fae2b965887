//! Settings, the audit, and background work that needs a person.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_settings, update_settings))
        .routes(routes!(audit))
        .routes(routes!(get_sales))
        .routes(routes!(list_dead_letters))
        .routes(routes!(replay_dead_letter))
        .routes(routes!(discard_dead_letter))
        .routes(routes!(list_sweep_failures))
}

/// Read the settings
#[utoipa::path(get, path = "/settings", responses((status = OK, body = Settings)))]
async fn get_settings(State(shop): State<Gateway>) -> Answer<Settings> {
    Ok(Json(shop.services.shop_settings().get_settings(Empty {}).await?))
}

/// Change some of the settings
#[utoipa::path(
    patch,
    path = "/settings",
    request_body = ref("#/components/schemas/SettingsPatch"),
    responses((status = OK, body = Settings)),
)]
async fn update_settings(
    State(shop): State<Gateway>,
    Json(changes): Json<serde_json::Value>,
) -> Answer<Settings> {
    Ok(Json(shop.services.change_settings(changes.to_string()).await?))
}

/// Prove that the books balance
#[utoipa::path(get, path = "/audit", responses((status = OK, body = AuditReport)))]
async fn audit(State(shop): State<Gateway>) -> Answer<AuditReport> {
    Ok(Json(shop.services.auditor().audit(Empty {}).await?))
}

/// List the messages that a consumer group rejected or gave up on
#[utoipa::path(
    get,
    path = "/dead-letters",
    params(PageQuery),
    responses((status = OK, body = DeadLetterList)),
)]
async fn list_dead_letters(
    State(shop): State<Gateway>,
    Query(query): Query<PageQuery>,
) -> Answer<DeadLetterList> {
    Ok(Json(shop.services.dead_letters(query).await?))
}

/// Deliver a dead letter again
#[utoipa::path(post, path = "/dead-letters/{id}/replay", responses((status = NO_CONTENT)))]
async fn replay_dead_letter(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.replay_dead_letter(id).await?;
    Ok(NoContent)
}

/// Discard a dead letter
#[utoipa::path(delete, path = "/dead-letters/{id}", responses((status = NO_CONTENT)))]
async fn discard_dead_letter(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.discard_dead_letter(id).await?;
    Ok(NoContent)
}

/// List the items that sweeps keep failing on
#[utoipa::path(get, path = "/sweep-failures", responses((status = OK, body = SweepFailureList)))]
async fn list_sweep_failures(State(shop): State<Gateway>) -> Answer<SweepFailureList> {
    Ok(Json(shop.services.sweep_failures().await?))
}

/// Read sales by day, orders by status, and best sellers
#[utoipa::path(get, path = "/sales", params(SalesQuery), responses((status = OK, body = Sales)))]
async fn get_sales(State(shop): State<Gateway>, Query(query): Query<SalesQuery>) -> Answer<Sales> {
    Ok(Json(shop.services.reports().get_sales(query).await?))
}
