//! SF Express, STO and JD Logistics.

use anyhow::{Context, Result};
use carriers::{Carrier, Sender, jd, sf, sto};
use contracts::Address;

use super::{Given, any_of, given};
use crate::options::Serve;

pub(super) fn sf(options: &Serve) -> Result<Option<Box<dyn Carrier>>> {
    let group = &options.providers.sf;
    let (partner_id, check_word) = (given!(group.sf_partner_id), given!(group.sf_check_word));
    if !any_of(&[partner_id, check_word]) {
        return Ok(None);
    }
    let credentials = sf::Credentials {
        partner_id: partner_id.word()?,
        check_word: check_word.word()?,
        is_simple_md5: group.sf_simple_md5,
        monthly_card: given!(group.sf_monthly_card).optional(Given::digits)?,
        product: group.sf_product,
    };
    let endpoint = given!(group.sf_gateway).endpoint(sf::GATEWAY, options)?;
    Ok(Some(Box::new(sf::Sf::new(credentials, sender(options)?, endpoint)?)))
}

pub(super) fn sto(options: &Serve) -> Result<Option<Box<dyn Carrier>>> {
    let group = &options.providers.sto;
    let (app_key, secret, password) =
        (given!(group.sto_app_key), given!(group.sto_secret), given!(group.sto_site_password));
    if !any_of(&[app_key, secret, password]) {
        return Ok(None);
    }
    let credentials = sto::Credentials {
        app_key: app_key.word()?,
        secret: secret.word()?,
        resource_code: given!(group.sto_resource_code).optional(Given::word)?.unwrap_or(app_key.word()?),
        order_source: given!(group.sto_order_source).text()?.into(),
        site_code: given!(group.sto_site_code).word()?,
        customer: given!(group.sto_customer).text()?.into(),
        site_password: password.text()?.into(),
    };
    let endpoint = given!(group.sto_gateway).endpoint(sto::GATEWAY, options)?;
    Ok(Some(Box::new(sto::Sto::new(credentials, sender(options)?, endpoint)?)))
}

pub(super) fn jd(options: &Serve) -> Result<Option<Box<dyn Carrier>>> {
    let group = &options.providers.jd;
    let (app_key, secret, token) =
        (given!(group.jd_app_key), given!(group.jd_app_secret), given!(group.jd_access_token));
    if !any_of(&[app_key, secret, token]) {
        return Ok(None);
    }
    let credentials = jd::Credentials {
        app_key: app_key.word()?,
        app_secret: secret.word()?,
        access_token: token.word()?,
        customer_code: given!(group.jd_customer_code).word()?,
        product: group.jd_product.trim().into(),
    };
    let endpoint = given!(group.jd_gateway).endpoint(jd::GATEWAY, options)?;
    Ok(Some(Box::new(jd::Jd::new(credentials, sender(options)?, endpoint)?)))
}

fn sender(options: &Serve) -> Result<Sender> {
    let group = &options.providers.sender;
    let address = Address {
        id: 0,
        name: given!(group.sender_name).text()?.into(),
        phone: given!(group.sender_phone).text()?.into(),
        province: given!(group.sender_province).text()?.into(),
        city: given!(group.sender_city).text()?.into(),
        district: given!(group.sender_district).value.unwrap_or_default().into(),
        street: given!(group.sender_street).text()?.into(),
    };
    Ok(Sender { address: address.validated().context("the sender")?, parcel_grams: group.parcel_grams })
}
