//! Play money must not meet a live gateway, and a live shop's credentials travel only over TLS.

use anyhow::{Context, Result, ensure};
use url::Url;

/// The address that the merchant `chose`, or else the `live` one.
pub fn gateway(chosen: Option<&str>, live: &str, is_sandbox: bool) -> Result<Url> {
    let url = Url::parse(chosen.unwrap_or(live))
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.query().is_none())
        .with_context(|| format!("this must be an address such as {live}"))?;
    if is_sandbox {
        ensure!(
            url.host() != Url::parse(live)?.host(),
            "a sandbox shop needs another gateway than the live one"
        );
    } else {
        let is_local = matches!(url.host_str(), Some("127.0.0.1" | "[::1]" | "localhost"));
        ensure!(url.scheme() == "https" || is_local, "a live shop's gateway must begin with https://");
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_shop_is_kept_from_the_wrong_gateway() {
        let outcome = |chosen, is_sandbox| {
            gateway(chosen, "https://live.invalid/", is_sandbox)
                .map_or_else(|error| error.to_string(), Into::into)
        };
        assert_eq!(outcome(None, false), "https://live.invalid/");
        assert_eq!(outcome(Some("http://test.invalid/"), true), "http://test.invalid/");
        assert!(outcome(None, true).contains("another gateway"));
        assert!(outcome(Some("http://LIVE.invalid/other"), true).contains("another gateway"));
        assert!(outcome(Some("http://test.invalid/"), false).contains("https://"));
        assert!(outcome(Some("test.invalid"), false).contains("such as"));
    }
}
