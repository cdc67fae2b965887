//! A member's points, addresses and password.

use crate::{prelude::*, session};

const ADDRESSES: &str = "/account/addresses";

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/account", get(axum::response::Redirect::to("/orders")))
        .route("/account/points", get(points))
        .route(ADDRESSES, both(addresses))
        .route("/account/addresses/{id}", both(address))
        .route("/account/password", both(session::change_password))
}

async fn points(page: Page) -> Shown {
    let (points, member_id) = (page.services().points(), page.me()?.id);
    let standing = points.get_standing(MemberRef { member_id }).await?;
    let entries = points.list_point_entries(page.paging().of(member_id)).await?;
    Screen::new(&page, ("Points and level", "积分与等级"))
        .main(part!(page, "storefront/standing.html", standing: Standing))
        .main(crate::orders::point_table(&page, &entries))
        .show()
}

async fn addresses(page: Page) -> Shown {
    let (addresses, member_id) = (page.services().addresses(), page.me()?.id);
    if let Some(id) = page.pressed("delete") {
        addresses.delete_address(OwnRef { member_id, id }).await?;
        return page.back_saying(text!("Deleted.", "已删除。"));
    }
    let all = addresses.list_addresses(MemberRef { member_id }).await?.items;
    let table = Table::of(&all)
        .prose(("Address", "地址"), |it| {
            (Cell::from(&it.name) + &it.phone)
                .above(quiet([&*it.province, &it.city, &it.district, &it.street].join(" ")))
        })
        .bare(|it| {
            link(format!("{ADDRESSES}/{}", it.id), ("Edit", "编辑"))
                + risky("delete", it.id, ("Delete", "删除"))
        })
        .or(("You have no saved address.", "还没有收货地址。"));
    Screen::new(&page, ("Addresses", "收货地址"))
        .suggest("/account/addresses/new", ("New address", "新增地址"))
        .main(table)
        .show()
}

async fn address(page: Page, Id(id): Id) -> Shown {
    let (addresses, member_id) = (page.services().addresses(), page.me()?.id);
    let all = addresses.list_addresses(MemberRef { member_id }).await?.items;
    let (mut address, mut form) = (crate::chosen(all, id, |it| it.id)?, Form::saving(&page));
    form.address(&mut address);
    if form.is_sent()? {
        addresses
            .save_address(AddressChange {
                member_id,
                address_id: (id != 0).then_some(id),
                address: Some(address),
            })
            .await?;
        return page.go_saying(ADDRESSES, text!("Saved.", "已保存。"));
    }
    Screen::new(&page, ("Address", "地址")).under(ADDRESSES, ("Addresses", "收货地址")).main(form).show()
}
