//! Members' levels.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_levels, create_level)).routes(routes!(replace_level, delete_level))
}

/// List the levels
#[utoipa::path(get, path = "/levels", responses((status = OK, body = LevelList)))]
async fn list_levels(State(shop): State<Gateway>) -> Answer<LevelList> {
    Ok(Json(shop.services.levels().list_levels(Empty {}).await?))
}

/// Create a level
#[utoipa::path(post, path = "/levels", responses((status = OK, body = Level)))]
async fn create_level(State(shop): State<Gateway>, Json(new): Json<Level>) -> Answer<Level> {
    Ok(Json(shop.services.levels().save_level(Level { id: 0, ..new }).await?))
}

/// Replace a level
#[utoipa::path(put, path = "/levels/{id}", responses((status = OK, body = Level)))]
async fn replace_level(State(shop): State<Gateway>, Key(id): Key, Json(new): Json<Level>) -> Answer<Level> {
    Ok(Json(shop.services.levels().save_level(Level { id, ..new }).await?))
}

/// Delete a level
#[utoipa::path(delete, path = "/levels/{id}", responses((status = NO_CONTENT)))]
async fn delete_level(State(shop): State<Gateway>, Key(id): Key) -> Result<NoContent, Problem> {
    shop.services.levels().delete_level(Ref { id }).await?;
    Ok(NoContent)
}
