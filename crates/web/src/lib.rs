pub fn router(_: gateway::Gateway, _: bool) -> axum::Router {
    axum::Router::new()
}
