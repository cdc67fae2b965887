//! What holds for every route.

use crate::*;

/// The method, a path that names nothing, and the entry of each operation.
pub async fn operations(shop: &Shop) -> Vec<(String, String, Value)> {
    let document = shop.http.get("/openapi.json").await.ok();
    let mut operations = Vec::new();
    for (template, item) in document["paths"].as_object().unwrap() {
        let path: Vec<_> =
            template.split('/').map(|part| if part.starts_with('{') { "1" } else { part }).collect();
        for (method, entry) in item.as_object().unwrap() {
            operations.push((method.to_uppercase(), path.join("/"), entry.clone()));
        }
    }
    operations
}

#[tokio::test]
async fn the_openapi_document_is_whole() {
    let shop = shop().await;
    let document = shop.http.get("/openapi.json").await.ok();
    assert!(document.text("openapi").starts_with("3.1"));
    for reference in document.to_string().split(r##""$ref":"#"##).skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer} is not defined");
    }
    let mut names: Vec<_> =
        operations(&shop).await.iter().map(|(.., entry)| entry.text("operationId").to_owned()).collect();
    names.sort();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);

    let basket = &document["components"]["schemas"]["Basket"];
    assert!(document["components"]["schemas"]["Order"].list("required").contains(&json!("lines")));
    assert_eq!(basket["properties"]["address_id"]["type"], "string");
    assert_eq!(
        (&basket["required"], &basket["properties"]["member_id"]),
        (&json!(["address_id"]), &Value::Null)
    );
    let submit = &document["paths"]["/api/v1/orders"]["post"];
    assert_eq!(
        submit["requestBody"]["content"]["application/json"]["schema"]["$ref"],
        "#/components/schemas/Basket"
    );
    let parameters = document["paths"]["/api/v1/orders"]["get"].list("parameters");
    assert_eq!(
        parameters.iter().map(|it| it.text("name")).collect::<Vec<_>>(),
        ["status", "cursor", "limit"]
    );
}

#[tokio::test]
async fn every_guarded_route_refuses_strangers_and_the_other_kind_of_token() {
    let shop = shop().await;
    let token = async |client: &Client, login: &str| {
        let session = client.post("/auth/login", json!({"login": login, "password": PASSWORD})).await.ok();
        shop.http.with_token(session.text("token"))
    };
    let (member, staff) =
        (token(&shop.api, &shop.member().await.login).await, token(&shop.staff, "admin").await);
    for (method, path, entry) in operations(&shop).await {
        let is_staff = path.starts_with("/api/v1/admin") && !path.ends_with("/auth/login");
        assert_eq!(!entry["security"][0]["staff"].is_null(), is_staff, "{path}");
        if !entry["security"].is_null() {
            for caller in
                [&shop.http, &shop.http.with_token("not.a.token"), if is_staff { &member } else { &staff }]
            {
                assert_eq!(caller.send(&method, &path, "").await.status, 401, "{method} {path}");
            }
        }
    }
}

#[tokio::test]
async fn bad_input_gets_a_problem_that_names_the_cause() {
    let shop = shop().await;
    let create = async |body: &str| shop.staff.send("POST", "/products", body.to_owned()).await;
    for (body, cause) in [
        ("{", "EOF"),
        (r#"{"skus": []}"#, "missing field `name`"),
        (r#"{"name": "a", "skus": [{"code": "a", "price": 1.5}]}"#, "skus[0].price"),
        (r#"{"name": "a", "skus": [{"code": "a", "price": -1}]}"#, "price must be from 0"),
        (r#"{"name": " ", "skus": [{"code": "a", "price": 1}]}"#, "name must not be empty"),
        (r#"{"name": "a", "description": "\u0000", "skus": [{"code": "a", "price": 1}]}"#, "U+0000"),
        (r#"{"name": "a", "colour": "red"}"#, "unknown field `colour`"),
    ] {
        let problem = create(body).await.refused(422, "invalid_input");
        assert!(problem.text("detail").contains(cause), "{problem}");
    }
    create(&" ".repeat((4 << 20) + 1)).await.refused(413, "too_large");
    for wrong in
        [json!({"daily_point": 1}), json!({"time_zone": "Mars/Olympus"}), json!({"auto_receipt_seconds": 0})]
    {
        shop.staff.patch("/settings", wrong).await.refused(422, "invalid_input");
    }
    for query in ["limit=0", "limit=1001", "cursor=x", "status=lost"] {
        shop.staff.get(&format!("/orders?{query}")).await.refused(422, "invalid_input");
    }
    for path in ["/products/x", "/products/99999999999999999999", "/nothing"] {
        shop.api.get(path).await.refused(404, "not_found");
    }
    assert_eq!(shop.api.items("/products").await, [""; 0]);
}
