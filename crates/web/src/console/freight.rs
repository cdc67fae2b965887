//! Freight templates.

use super::{chosen, deleted, editor, saved};
use crate::prelude::*;

const LIST: (&str, Words) = ("/admin/freight-templates", ("Freight", "运费模板"));

pub(super) fn routes() -> Routes {
    Routes::new().route(LIST.0, get(list)).route("/admin/freight-templates/{id}", both(template))
}

async fn list(page: Page) -> Shown {
    let templates = page.services().offers().list_freight_templates(Empty {}).await?.items;
    let table = Table::of(&templates)
        .prose(("Name", "名称"), |it| link(format!("{}/{}", LIST.0, it.id), &it.name))
        .prose(("Provinces", "适用省份"), |it| {
            if it.regions.is_empty() {
                quiet(("All others", "其余地区"))
            } else {
                it.regions.join(", ").into()
            }
        })
        .column(("Charged", "计费方式"), |it| it.basis().label())
        .figures(("First", "首费"), |it| {
            Cell::from(money(it.first_fee)) + quiet(format!("/ {}", it.first_size))
        })
        .figures(("Then", "续费"), |it| {
            Cell::from(money(it.step_fee)) + quiet(format!("/ {}", it.step_size))
        })
        .figures(("Free from", "包邮门槛"), |it| it.free_from.map(money))
        .or(("There is no template, so freight is free.", "尚未设置运费模板，全部包邮。"));
    Screen::new(&page, LIST.1)
        .suggest(format!("{}/new", LIST.0), ("New template", "新建模板"))
        .main(table)
        .show()
}

async fn template(page: Page, Id(id): Id) -> Shown {
    let offers = page.services().offers();
    if page.pressed("delete").is_some() {
        offers.delete_freight_template(Ref { id }).await?;
        return deleted(&page, LIST.0);
    }
    let mut template = chosen(offers.list_freight_templates(Empty {}).await?.items, id, |it| it.id)?;
    (template.first_size, template.step_size) = (template.first_size.max(1), template.step_size.max(1));
    let mut form = Form::saving(&page);
    form.text("name", ("Name", "名称"), &mut template.name);
    form.choice("basis", ("Charged", "计费方式"), &mut template.basis, FreightBasis::ALL);
    form.money("free_from", ("Free from", "包邮门槛"), &mut template.free_from);
    form.list("regions", ("Provinces", "适用省份"), &mut template.regions)
        .hint(("With commas. None means all others.", "用逗号分隔，留空表示其余地区。"));
    form.heading(("Fees", "费用")).hint(("Sizes are pieces or grams.", "数量单位为件或克。"));
    form.number("first_size", ("First size", "首件 / 首重"), &mut template.first_size);
    form.money("first_fee", ("First fee", "首费"), &mut template.first_fee);
    form.number("step_size", ("Each further size", "续件 / 续重"), &mut template.step_size);
    form.money("step_fee", ("Each further fee", "续费"), &mut template.step_fee);
    if form.is_sent()? {
        offers.save_freight_template(template).await?;
        return saved(&page, LIST.0);
    }
    editor(&page, LIST, id, &template.name).main(form).show()
}
