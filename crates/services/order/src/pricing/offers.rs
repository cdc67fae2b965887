//! Automatic offers: ladders first, then spend-and-save. A line joins at most one of each kind.

use contracts::*;
use kernel::percent_of;

use super::{covers, take_off};

pub(super) fn apply(lines: &mut [OrderLine], offers: &[Offer], tree: &[Category]) -> Vec<AppliedOffer> {
    let mut applied = Vec::new();
    for kind in OfferKind::ALL {
        let with_its_lines = |offer| (offer, covered(offer, lines, tree));
        let mut rivals: Vec<_> =
            offers.iter().filter(|offer| offer.kind() == *kind).map(with_its_lines).collect();
        loop {
            let savings = rivals.iter().map(|(offer, positions)| saving(offer, positions, lines));
            // Of equal savings the older offer wins.
            let best =
                savings.enumerate().filter(|(_, saving)| *saving > 0).min_by_key(|(_, saving)| -saving);
            let Some((winner, saving)) = best else { break };
            let (offer, taken) = rivals.remove(winner);
            let is_taken = |position: &usize| taken.binary_search(position).is_ok();
            let joined = lines.iter_mut().enumerate().filter(|(position, _)| is_taken(position));
            take_off(joined.map(|(_, line)| line).collect(), saving, |line| &mut line.offer_discount);
            rivals.iter_mut().for_each(|(_, positions)| positions.retain(|position| !is_taken(position)));
            applied.push(AppliedOffer { offer_id: offer.id, name: offer.name.clone(), saving });
        }
    }
    applied
}

fn covered(offer: &Offer, lines: &[OrderLine], tree: &[Category]) -> Vec<usize> {
    (0..lines.len()).filter(|position| covers(&offer.scope, &lines[*position], tree)).collect()
}

fn saving(offer: &Offer, positions: &[usize], lines: &[OrderLine]) -> i64 {
    let sum =
        |figure: fn(&OrderLine) -> i64| positions.iter().map(|position| figure(&lines[*position])).sum();
    let reached =
        |measure: i64| offer.tiers.iter().rfind(|tier| tier.from <= measure).map_or(0, |tier| tier.off);
    let amount = sum(|line| line.payable);
    match offer.kind() {
        OfferKind::Ladder => percent_of(amount, reached(sum(|line| line.quantity))),
        OfferKind::SpendAndSave => reached(amount).min(amount),
    }
}
