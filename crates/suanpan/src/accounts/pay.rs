//! Alipay and WeChat Pay.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use payments::{
    Provider,
    alipay::{self, Account, Alipay, Product},
    keys::{Certificate, PrivateKey, PublicKey},
    wechat::{self, PUBLIC_KEY_ID_PREFIX, WechatPay},
};

use super::{Given, any_of, given};
use crate::options::{Serve, providers::AlipayProduct};

pub(super) fn alipay(options: &Serve) -> Result<Vec<Arc<dyn Provider>>> {
    let group = &options.providers.alipay;
    let (app_id, private, public) =
        (given!(group.alipay_app_id), given!(group.alipay_private_key), given!(group.alipay_public_key));
    let (application, roots) = (given!(group.alipay_app_certificate), given!(group.alipay_root_certificate));
    if !any_of(&[app_id, private, public, application, roots]) {
        return Ok(Vec::new());
    }
    let private_key = private.pasted(PrivateKey::parse)?;
    let is_certificate_mode = any_of(&[application, roots]) || public.pasted(Certificate::parse).is_ok();
    let certificates = is_certificate_mode.then(|| {
        let certificates =
            (certificate_of(&private_key, application)?, roots.pasted(Certificate::parse_all)?);
        ensure!(
            certificates.1.iter().any(Certificate::is_root),
            "--alipay-root-certificate holds no root certificate; give alipayRootCert.crt"
        );
        public.pasted(Certificate::parse).map(|_| certificates)
    });
    let credentials = alipay::Credentials {
        app_id: app_id.digits()?,
        seller_id: given!(group.alipay_seller_id).optional(Given::digits)?,
        alipay_key: key_of("Alipay", public, &private_key)?,
        certificates: certificates.transpose().context("Alipay's certificate mode")?,
        private_key,
    };
    let endpoint = given!(group.alipay_gateway).endpoint(alipay::GATEWAY, options)?;
    let account = Arc::new(Account::new(credentials, endpoint, public_url("Alipay", options)?.into())?);
    let products = [
        (AlipayProduct::Page, Product::Page),
        (AlipayProduct::Wap, Product::Wap),
        (AlipayProduct::Qr, Product::Qr),
    ];
    let signed_for = products.into_iter().filter(|(name, _)| group.alipay_products.contains(name));
    Ok(signed_for.map(|(_, product)| Arc::new(Alipay { account: account.clone(), product }) as _).collect())
}

pub(super) fn wechat(options: &Serve) -> Result<Vec<Arc<dyn Provider>>> {
    let group = &options.providers.wechat;
    let (app_id, merchant_id) = (given!(group.wechat_app_id), given!(group.wechat_merchant_id));
    let (private, api_key) = (given!(group.wechat_private_key), given!(group.wechat_api_key));
    if !any_of(&[app_id, merchant_id, private, api_key]) {
        return Ok(Vec::new());
    }
    let private_key = private.pasted(PrivateKey::parse)?;
    let credentials = wechat::Credentials {
        app_id: app_id.word()?,
        merchant_id: merchant_id.digits()?,
        api_key: (api_key.word()?.into_bytes().try_into())
            .map_err(|key: Vec<u8>| anyhow!("--wechat-api-key has {} characters instead of 32", key.len()))?,
        certificate: certificate_of(&private_key, given!(group.wechat_certificate))?,
        wechat_keys: wechat_keys(options, &private_key)?,
        private_key,
    };
    let (gateway, public_url) = (given!(group.wechat_gateway), public_url("WeChat Pay", options)?);
    let endpoint = gateway.endpoint(wechat::GATEWAY, options)?;
    ensure!(
        public_url.starts_with("https:") || endpoint.url.scheme() == "http",
        "WeChat Pay notifies only a --public-url that begins with https://"
    );
    Ok(vec![Arc::new(WechatPay::new(credentials, endpoint, public_url)?)])
}

fn wechat_keys(options: &Serve, own: &PrivateKey) -> Result<Vec<(String, PublicKey)>> {
    let (group, mut keys) = (&options.providers.wechat, Vec::new());
    let (key, id) = (given!(group.wechat_public_key), given!(group.wechat_public_key_id));
    if any_of(&[key, id]) {
        ensure!(
            id.word()?.starts_with(PUBLIC_KEY_ID_PREFIX),
            "{} must begin with {PUBLIC_KEY_ID_PREFIX}",
            id.flag()
        );
        keys.push((id.word()?, key_of("WeChat Pay", key, own)?));
    }
    let platform = given!(group.wechat_platform_certificate);
    for certificate in platform.optional(|given| given.pasted(Certificate::parse_all))?.unwrap_or_default() {
        let key = certificate.key().with_context(|| platform.flag())?;
        keys.push((wechat::serial_of(&certificate), not_our_own("WeChat Pay", platform, key, own)?));
    }
    ensure!(
        !keys.is_empty(),
        "give --wechat-public-key with --wechat-public-key-id, or --wechat-platform-certificate"
    );
    Ok(keys)
}

fn certificate_of(own: &PrivateKey, given: Given) -> Result<Certificate> {
    let certificate = given.pasted(Certificate::parse)?;
    let fits = certificate.key().is_ok_and(|key| own.belongs_to(&key));
    ensure!(fits, "{} is not the certificate of the private key", given.flag());
    Ok(certificate)
}

fn key_of(provider: &str, given: Given, own: &PrivateKey) -> Result<PublicKey> {
    not_our_own(provider, given, given.pasted(PublicKey::parse)?, own)
}

fn not_our_own(provider: &str, given: Given, key: PublicKey, own: &PrivateKey) -> Result<PublicKey> {
    ensure!(!own.belongs_to(&key), "{} is the shop's own public key; give {provider}'s", given.flag());
    Ok(key)
}

fn public_url<'a>(provider: &str, options: &'a Serve) -> Result<&'a str> {
    options
        .public_url
        .as_deref()
        .with_context(|| format!("{provider} needs --public-url, to send its notifications to"))
}
