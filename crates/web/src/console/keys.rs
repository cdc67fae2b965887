//! API keys.

use crate::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new().route("/admin/api-keys", both(keys))
}

async fn keys(page: Page) -> Shown {
    if let Some(id) = page.pressed("revoke") {
        page.services().api_keys().revoke_api_key(Ref { id }).await?;
        return page.back_saying(text!("The key is revoked.", "密钥已吊销。"));
    }
    let (mut draft, mut issued) =
        (ApiKeyDraft { book: Some(SHOP_BOOK.into()), ..ApiKeyDraft::default() }, None);
    let mut form = Form::new(&page, "key", ("Create", "创建")).folded(("New key", "新建密钥"));
    form.text("name", ("Name", "名称"), &mut draft.name);
    form.text("book", ("Book", "账簿"), &mut draft.book)
        .hint(("A new name creates the book.", "填写新名称会创建账簿。"));
    form.flag("write", ("It may write the book", "允许写入账簿"), &mut draft.write);
    super::staff::permission_field(&mut form, &mut draft.permissions);
    if form.is_sent()? {
        let key = page.shop.create_api_key(page.me()?, draft).await?.key;
        let title = ("Copy the key now. It is shown only this once.", "请立即复制密钥，它只显示这一次。");
        issued = Some(Facts::titled(title).fact(("Key", "密钥"), styled("code secret", key)));
    }
    let keys = page.services().api_keys().list_api_keys(page.paging()).await?;
    let table = Table::of(&keys.items)
        .column(("Name", "名称"), |key| Cell::from(&key.name) + code(format!("…{}", key.hint)))
        .column(("Book", "账簿"), |key| {
            Cell::from(key.book()) + styled("badge busy", ("Writes", "可写")).when(key.write)
        })
        .prose(("Permissions", "权限"), |key| super::staff::badges(key.permissions()))
        .column(("Feed last confirmed", "最近确认游标"), |key| time(key.confirmed_at))
        .bare(|key| match key.revoked_at {
            Some(_) => styled("badge", ("Revoked", "已吊销")),
            None => risky("revoke", key.id, ("Revoke", "吊销")),
        })
        .or(("A key lets an ERP read orders. There are none yet.", "ERP 凭密钥读取订单。暂无密钥。"));
    Screen::new(&page, ("API keys", "API 密钥"))
        .main(issued)
        .main(table.paged(keys.next_cursor))
        .main(form)
        .show()
}
