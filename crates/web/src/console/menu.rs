//! The console's menu. Each person sees the entries that they may open.

use crate::{kit::Words, page::Page};

type Entry = (&'static str, Words);

const MENU: &[(Words, &[Entry])] = &[
    (
        ("Trade", "交易"),
        &[
            ("", ("Dashboard", "概览")),
            ("/orders", ("Orders", "订单")),
            ("/after-sales", ("After-sales", "售后")),
            ("/refunds", ("Refunds", "退款")),
            ("/payment-mismatches", ("Payment mismatches", "支付异常")),
            ("/invoices", ("Invoices", "发票")),
        ],
    ),
    (
        ("Catalogue", "商品"),
        &[
            ("/products", ("Products", "商品")),
            ("/stock", ("Stock", "库存")),
            ("/categories", ("Categories", "分类")),
            ("/brands", ("Brands", "品牌")),
        ],
    ),
    (
        ("Members and marketing", "会员与营销"),
        &[
            ("/members", ("Members", "会员")),
            ("/levels", ("Levels", "会员等级")),
            ("/coupons", ("Coupons", "优惠券")),
            ("/offers", ("Offers", "满减满折")),
            ("/flash-sales", ("Flash sales", "限时抢购")),
            ("/campaigns", ("Cards", "投放卡片")),
            ("/home", ("Home page", "首页内容")),
            ("/freight-templates", ("Freight", "运费模板")),
        ],
    ),
    (
        ("Factories", "工厂对接"),
        &[
            ("/books", ("Books", "账簿")),
            ("/api-keys", ("API keys", "API 密钥")),
            ("/printing/sources", ("Printing sources", "印染来源")),
            ("/printing/orders", ("Printing orders", "印染订单")),
            ("/printing/failures", ("Sync failures", "同步失败")),
        ],
    ),
    (
        ("Shop", "店铺"),
        &[
            ("/settings", ("Settings", "设置")),
            ("/staff", ("Staff and roles", "员工与角色")),
            ("/log", ("Audit log", "操作日志")),
            ("/messages", ("Messages and sweeps", "消息与扫描")),
            ("/audit", ("Audit", "对账")),
        ],
    ),
];

pub(crate) fn may_open(page: &Page, path: &str) -> bool {
    gateway::permission_for(path).is_none_or(|permission| page.may(permission))
}

pub(crate) fn for_page(page: &Page) -> Vec<(Words, Vec<Entry>)> {
    let open = |entries: &[Entry]| {
        entries.iter().copied().filter(|(path, _)| may_open(page, path)).collect::<Vec<_>>()
    };
    MENU.iter()
        .map(|(heading, entries)| (*heading, open(entries)))
        .filter(|(_, entries)| !entries.is_empty())
        .collect()
}

pub(crate) fn is_current(page: &Page, path: &str) -> bool {
    current(page) == path
}

/// The path of the entry that the page belongs to.
fn current(page: &Page) -> &str {
    let path = page.here.split('?').next().unwrap_or_default().trim_start_matches("/admin");
    match path.split('/').nth(1) {
        Some("skus" | "imports") => "/products",
        Some("roles") => "/staff",
        _ => {
            let mut paths = MENU.iter().flat_map(|(_, entries)| *entries).map(|(path, _)| *path);
            paths.find(|entry| !entry.is_empty() && path.starts_with(entry)).unwrap_or(path)
        }
    }
}
