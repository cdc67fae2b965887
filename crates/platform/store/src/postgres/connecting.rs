//! The database's address, and TLS. Whenever TLS is used, the server's certificate and name are verified.

use std::net::IpAddr;

use kernel::{OrInternal, Result, refusal};
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use tokio_postgres::{
    Config,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

/// Unless `sslmode` says otherwise, TLS is required of any server that is not on this machine.
pub(super) fn config(url: &str) -> Result<Config> {
    let url =
        url.replace("sslmode=verify-full", "sslmode=require").replace("sslmode=verify-ca", "sslmode=require");
    let mut config: Config = url.parse().map_err(|error| {
        let cause = super::describe(&error);
        refusal!(InvalidInput, "The database address is not valid: {cause}", "数据库地址无效：{cause}")
    })?;
    if config.get_ssl_mode() == SslMode::Prefer {
        let is_here = |host: &Host| match host {
            Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()),
            #[cfg(unix)]
            Host::Unix(_) => true,
        };
        config.ssl_mode(if config.get_hosts().iter().all(is_here) {
            SslMode::Disable
        } else {
            SslMode::Require
        });
    }
    Ok(config)
}

/// Trusts `authority` (PEM) if there is one, and else the system's authorities.
pub(super) fn tls(config: &Config, authority: Option<&str>) -> Result<MakeRustlsConnect> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match authority {
        _ if config.get_ssl_mode() == SslMode::Disable => Vec::new(),
        Some(pem) => {
            CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>().or_internal()?
        }
        None => rustls_native_certs::load_native_certs().certs,
    });
    let builder = ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().or_internal()?;
    Ok(MakeRustlsConnect::new(builder.with_root_certificates(roots).with_no_client_auth()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_machine_needs_tls_unless_told_otherwise() {
        let needs_tls = |url| config(url).unwrap().get_ssl_mode() == SslMode::Require;
        assert!(needs_tls("postgres://db.example.com/shop"));
        assert!(needs_tls("postgres://localhost/shop?sslmode=verify-full"));
        assert!(!needs_tls("postgres://127.0.0.1/shop"));
        assert!(!needs_tls("postgres://db.example.com/shop?sslmode=disable"));
    }
}
