//! `suanpan reset-password`. The password is random, so that none passes through a shell's history.

use anyhow::Result;
use contracts::Credentials;
use rand::distr::{Alphanumeric, SampleString};
use serde_json::json;

use super::audit_log::logged;
use crate::{options::Access, wiring};

pub async fn reset_password(access: &Access, login: String) -> Result<()> {
    let (services, password) = (wiring::reach(access).await?, random_password());
    let detail = json!({"login": login});
    let credentials = Credentials { login, password: password.clone() };
    let reset = async { Ok(services.staff().reset_password(credentials).await?) };
    let account = logged(&services, "reset-password", detail, reset).await?;
    show_once(&account.login, &password);
    Ok(())
}

pub(crate) fn random_password() -> String {
    Alphanumeric.sample_string(&mut rand::rng(), 20)
}

pub(crate) fn show_once(login: &str, password: &str) {
    println!("Staff login: {login}   Password: {password}   (shown only this once)");
}
