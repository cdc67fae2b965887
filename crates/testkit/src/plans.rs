//! Every test on SQLite also checks that no statement of the shop reads a growing table without an index.
//! The store logs such plans, apart from those of the audit and of exports, which are meant to read everything.

pub(crate) const LOGGING: &str = "--log=info,query_plan=debug";

/// Tables with a stated limit on their rows.
const BOUNDED: &[&str] = &[
    "admin_roles",
    "admin_settings",
    "admin_staff",
    "admin_status_counts",
    "member_levels",
    "order_invoice_counter",
    "printing_sources",
    "product_brands",
    "product_catalogue",
    "product_categories",
    "records_books",
    "store_facts",
    "store_migrations",
];

pub(crate) fn check(log: &str) {
    let scans = log.lines().filter_map(|line| line.split_once("a statement scans ")).map(|(_, scan)| scan);
    let is_bounded =
        |scan: &&str| scan.split(" in: ").next().unwrap().split(' ').any(|name| BOUNDED.contains(&name));
    let unbounded: Vec<_> = scans.filter(|scan| !is_bounded(scan)).collect();
    assert!(unbounded.is_empty(), "these have no index to use: {unbounded:#?}");
}
