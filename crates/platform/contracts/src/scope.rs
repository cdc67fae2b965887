//! What coupons, offers, freight and cards apply to.

use kernel::{Result, validate};

use crate::{Category, OrderLine, Scope};

impl Scope {
    pub fn check(&self) -> Result<()> {
        let count = self.category_ids.len() + self.product_ids.len();
        validate::at_most(("categories and products in a scope", "适用的分类和商品"), count, 1_000)
    }

    /// `tree` may be empty if [`Self::needs_tree`] is false.
    pub fn covers(&self, line: &OrderLine, tree: &[Category]) -> bool {
        let parent = |id: &i64| tree.iter().find(|category| category.id == *id)?.parent_id;
        let mut ancestry = std::iter::successors(line.category_id, parent);
        self.category_ids.is_empty() && self.product_ids.is_empty()
            || self.product_ids.contains(&line.product_id)
            || self.needs_tree() && ancestry.any(|id| self.category_ids.contains(&id))
    }

    pub fn needs_tree(&self) -> bool {
        !self.category_ids.is_empty()
    }
}

/// A province as it is compared, since people type `广西`, `广西省` and `广西壮族自治区` for the same one.
fn region_key(province: &str) -> String {
    const ENDINGS: [&str; 8] = ["特别行政区", "自治区", "壮族", "回族", "维吾尔", "省", "市", " province"];
    let typed = province.trim().to_lowercase();
    ENDINGS.iter().fold(typed.as_str(), |name, ending| name.strip_suffix(ending).unwrap_or(name)).into()
}

pub fn is_in_regions(province: &str, regions: &[String]) -> bool {
    let key = region_key(province);
    regions.iter().any(|region| region_key(region) == key)
}
