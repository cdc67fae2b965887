//! Finds the categories and brands that a file names, and makes those that the shop lacks.

use std::collections::HashMap;

use contracts::{Brand, Category};
use kernel::{Ids, Result, validate};
use store::Db;

use crate::{brands, categories};

pub(super) struct Names {
    paths: HashMap<i64, String>,
    category_ids: HashMap<String, i64>,
    brand_ids: HashMap<String, i64>,
    pub new_categories: Vec<Category>,
    pub new_brands: Vec<Brand>,
}

impl Names {
    pub async fn load(db: &Db) -> Result<Self> {
        let tree = categories::all(db).await?;
        let paths = Category::paths(&tree);
        Ok(Self {
            category_ids: tree
                .iter()
                .rev()
                .map(|category| (paths[&category.id].clone(), category.id))
                .collect(),
            brand_ids: brands::all(db).await?.into_iter().map(|brand| (brand.name, brand.id)).collect(),
            paths,
            new_categories: Vec::new(),
            new_brands: Vec::new(),
        })
    }

    /// Refuses what [`Self::category`] or [`Self::brand`] could not make.
    pub fn check(&self, category: Option<&str>, brand: Option<&str>) -> Result<()> {
        if let Some(path) = category.filter(|path| !self.category_ids.contains_key(*path)) {
            let levels = path.split('>').map(categories::name).collect::<Result<Vec<_>>>()?.len();
            validate::at_most(
                ("categories", "分类"),
                self.paths.len() + levels,
                categories::MOST_CATEGORIES,
            )?;
        }
        if let Some(name) = brand.filter(|name| !self.brand_ids.contains_key(*name)) {
            brands::name(name)?;
            validate::at_most(("brands", "品牌"), self.brand_ids.len() + 1, brands::MOST_BRANDS)?;
        }
        Ok(())
    }

    /// Of two categories with one path, a product stays in its `current` one.
    pub fn category(&mut self, path: &str, current: Option<i64>, ids: &Ids) -> Option<i64> {
        let current = current.filter(|id| self.paths.get(id).is_some_and(|own| own == path));
        current.or(self.category_ids.get(path).copied()).or_else(|| {
            path.split('>').map(str::trim).fold(None, |parent_id, name| {
                let path = parent_id.map_or(name.into(), |id| format!("{} > {name}", self.paths[&id]));
                Some(*self.category_ids.entry(path.clone()).or_insert_with(|| {
                    let id = ids.next();
                    self.paths.insert(id, path);
                    self.new_categories.push(Category { id, name: name.into(), parent_id });
                    id
                }))
            })
        })
    }

    pub fn brand(&mut self, name: &str, ids: &Ids) -> i64 {
        *self.brand_ids.entry(name.into()).or_insert_with(|| {
            let id = ids.next();
            self.new_brands.push(Brand { id, name: name.into() });
            id
        })
    }
}
