//! Flash sales and coupons.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/flash-sales", get(flash_sales))
        .route("/coupons", both(centre))
        .route("/account/coupons", get(wallet))
}

async fn flash_sales(page: Page) -> Shown {
    let sales = page.services().flash_sales().list_current_flash_sales(Empty {}).await?.items;
    render!(page, "storefront/flash_sales.html", sales: Vec<FlashSale>)
}

/// Each coupon with what can be done with it.
fn tickets(page: &Page, tickets: Vec<(Coupon, Cell)>, next_cursor: Option<i64>) -> Html {
    part!(page, "storefront/tickets.html", tickets: Vec<(Coupon, Cell)>, next_cursor: Option<i64>)
}

pub(super) async fn claim(page: &Page, id: i64) -> Shown {
    page.services().coupons().claim_coupon(OwnRef { member_id: page.me()?.id, id }).await?;
    page.back_saying(text!("The coupon is yours. Choose it at checkout.", "领取成功，结算时可选用。"))
}

async fn centre(page: Page) -> Shown {
    if let Some(id) = page.pressed("claim") {
        return claim(&page, id).await;
    }
    let member_id = page.account.as_ref().map_or(0, |member| member.id);
    let offered = page.services().coupons().list_offered_coupons(MemberRef { member_id }).await?.items;
    let ticket = |offered: OfferedCoupon| {
        let coupon = offered.coupon.unwrap_or_default();
        let action = match (offered.claimable, offered.claimed_by_member) {
            (true, _) => button("claim", coupon.id, ("Claim", "领取")).class("primary"),
            (false, 0) => styled("badge", ("All gone", "已领完")),
            (false, _) => styled("badge good", ("Claimed", "已领取")),
        };
        (coupon, action)
    };
    let tickets = tickets(&page, offered.into_iter().map(ticket).collect(), None).0;
    render!(page, "storefront/coupons.html", tickets: String)
}

async fn wallet(page: Page) -> Shown {
    let mine = page.services().coupons().list_member_coupons(page.paging().of(page.me()?.id)).await?;
    let ticket = |it: &MemberCoupon| (it.coupon.clone().unwrap_or_default(), badge(it.status()));
    let tickets = tickets(&page, mine.items.iter().map(ticket).collect(), mine.next_cursor);
    Screen::new(&page, ("My coupons", "我的优惠券"))
        .offer("/coupons", ("Coupon centre", "领券中心"))
        .main(tickets)
        .show()
}
