//! Reading the category tree.

use std::collections::HashMap;

use crate::Category;

impl Category {
    /// Each category as `Tea > Green`.
    pub fn paths(tree: &[Category]) -> HashMap<i64, String> {
        let by_id: HashMap<_, _> = tree.iter().map(|category| (category.id, category)).collect();
        let path = |category| {
            let line =
                std::iter::successors(Some(category), |it: &&Category| by_id.get(&it.parent_id?).copied());
            line.map(|it| it.name.clone())
                .reduce(|below, above| format!("{above} > {below}"))
                .unwrap_or_default()
        };
        tree.iter().map(|category| (category.id, path(category))).collect()
    }
}
