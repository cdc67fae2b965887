//! Who may see which page, and that users' text stays text.

use super::*;

/// Every path in the console's source, with 1 for each id.
fn console_paths() -> std::collections::BTreeSet<String> {
    let code: String = sources("src/console").into_iter().map(|(_, code)| code).collect();
    let literals = code.split("\"/admin").skip(1).map(|rest| rest.split(['"', '?']).next().unwrap());
    let filled = |path: &str| {
        path.split('/')
            .map(|part| if part.starts_with('{') { "1" } else { part.trim_end_matches("{}") })
            .collect::<Vec<_>>()
            .join("/")
    };
    literals.map(|path| format!("/admin{}", filled(path))).collect()
}

#[tokio::test]
async fn every_console_page_refuses_members_and_staff_without_its_permission() {
    let shop = shop().await;
    let role = shop.create("/roles", json!({"name": "Nothing", "permissions": []})).await;
    shop.create("/staff", json!({"login": "clerk", "password": PASSWORD, "role_id": role})).await;
    let (mut clerk, mut member) = (
        shop.surfer_as("/admin/login", "clerk").await,
        shop.surfer_as("/login", &shop.member().await.login).await,
    );
    member.cookies.insert("staff_token".into(), member.cookies["member_token"].clone());

    let open = ["/admin", "/admin/login", "/admin/logout", "/admin/password"];
    let paths: Vec<_> = console_paths().into_iter().filter(|path| !open.contains(&path.as_str())).collect();
    assert!(paths.len() > 50, "{paths:?}");
    for path in &paths {
        assert_eq!(clerk.get(path).await.status, 403, "{path}");
        assert_eq!(clerk.post(path, &[("_form", "delete"), ("id", "1")]).await.status, 403, "{path}");
        member.get(path).await;
        assert!(member.path.starts_with("/admin/login"), "{path}");
    }
    // A refused form shows the page that it names, which must be guarded as well.
    let named = clerk.post("/admin/password", &[("_form", "save"), ("_page", "/admin/staff")]).await;
    assert!(named.status == 422 && !named.text().contains("Staff and roles"));
    assert!(!clerk.get("/admin").await.page().contains("/admin/orders"));
}

#[tokio::test]
async fn a_member_sees_no_page_of_another() {
    let shop = demo().await;
    let (mut owner, mut other) =
        (shop.surfer_as("/login", BUYER).await, shop.surfer_as("/login", &shop.member().await.login).await);
    let mut pages = crawl(&mut owner, &["/", "/orders?status=completed"]).await;
    pages.retain(|kind, _| {
        kind.contains("{}")
            && ["/orders", "/after-sales", "/invoices", "/account"].iter().any(|own| kind.starts_with(own))
    });
    let mut paths: Vec<_> = pages.values().map(|(path, _)| path.clone()).collect();
    paths.extend(["paid", "status"].map(|page| format!("{}/{page}", pages["/orders/{}"].0)));
    assert!(paths.len() >= 6, "{paths:?}");
    for path in paths {
        assert_eq!(other.get(&path).await.status, 404, "{path}");
    }
}

#[tokio::test]
async fn cookies_are_closed_to_scripts_and_forms_to_other_sites() {
    let shop = shop().await;
    let form = shop.http.with_header("content-type", "application/x-www-form-urlencoded");
    let login = format!("_form=login&login=admin&password={}", PASSWORD.replace(' ', "+"));
    for (header, value) in [("sec-fetch-site", "cross-site"), ("origin", "https://elsewhere.example")] {
        assert_eq!(
            form.with_header(header, value).send("POST", "/admin/login", login.clone()).await.status,
            403
        );
    }
    let answer = form.send("POST", "/admin/login?next=//elsewhere.example", login).await;
    assert_eq!(answer.header("location"), "/admin");
    assert!(answer.header("set-cookie").contains("HttpOnly; SameSite=Lax"));
}

#[tokio::test]
async fn markup_in_any_text_stays_text() {
    const MARKUP: &str = "\"'><script>x</script>";
    let shop = shop().await;
    shop.settings(json!({"shop_name": MARKUP})).await;
    let category = shop.create("/categories", json!({"name": MARKUP})).await;
    let sku =
        json!({"code": MARKUP, "price": 100, "stock": 5, "options": [{"name": MARKUP, "value": MARKUP}]});
    let product = json!({"name": MARKUP, "description": MARKUP, "category_id": category, "skus": [sku]});
    let (product, member) = (shop.staff.post("/products", product).await.ok(), shop.member().await);
    let order_no = member.buy_with(&[(product["skus"][0].text("id"), 1)], 100, json!({"note": MARKUP})).await;
    let case = json!({"order_no": order_no, "kind": "refund_only", "reason": MARKUP, "lines": [{"line_id": "1", "quantity": 1}]});
    member.post("/after-sales", case).await.ok();
    shop.coupon(json!({"name": MARKUP, "amount": 1})).await;
    shop.balanced().await;

    let mut surfer = shop.surfer_as("/admin/login", "admin").await;
    surfer.cookies.extend(shop.surfer_as("/login", &member.login).await.cookies);
    for (path, page) in
        crawl(&mut surfer, &["/", "/admin", "/products?q=%22%3E%3Cscript%3Ex"]).await.into_values()
    {
        assert!(path.contains("/export") || !page.contains("<script>x"), "{path}");
    }
}

#[tokio::test]
async fn a_stocktake_needs_the_right_to_stock_and_is_logged_as_one() {
    let shop = shop().await;
    let role = shop.create("/roles", json!({"name": "Editor", "permissions": ["catalogue"]})).await;
    shop.create("/staff", json!({"login": "clerk", "password": PASSWORD, "role_id": role})).await;
    let file = shop.staff.send("POST", "/imports", "SKU,Name,Price,Stock\nA,Tea,1,7\n").await.ok();
    let (mut clerk, path) =
        (shop.surfer_as("/admin/login", "clerk").await, format!("/admin/imports/{}", file.text("id")));
    clerk.get(&path).await.page();
    assert_eq!(clerk.post(&format!("{path}?stocktake=yes"), &[("_form", "import")]).await.status, 403);
    let log = shop.surfer_as("/admin/login", "admin").await.get("/admin/log").await.page();
    assert!(log.contains("?stocktake=yes"));
}
