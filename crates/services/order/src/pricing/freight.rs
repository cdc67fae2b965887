//! Freight, from the template of the receiver's province.

use contracts::{FreightBasis, FreightTemplate, is_in_regions};
use kernel::{Money, Result};

pub(super) struct Parcel {
    pub pieces: i64,
    pub grams: i64,
    /// After discounts and before points.
    pub worth: i64,
}

pub(super) fn of(parcel: &Parcel, province: Option<&str>, templates: &[FreightTemplate]) -> Result<Money> {
    let template = province.and_then(|province| {
        let own = templates.iter().find(|template| is_in_regions(province, &template.regions));
        own.or_else(|| templates.iter().find(|template| template.regions.is_empty()))
    });
    let is_charged =
        |template: &&FreightTemplate| template.free_from.is_none_or(|free_from| parcel.worth < free_from);
    let Some(template) = template.filter(is_charged) else { return Ok(Money::ZERO) };
    let size = if template.basis() == FreightBasis::Piece { parcel.pieces } else { parcel.grams };
    let steps = ((size - template.first_size).max(0) + template.step_size - 1) / template.step_size;
    Money::new(template.step_fee)?.times(steps)?.plus(Money::new(template.first_fee)?)
}
