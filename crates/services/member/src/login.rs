//! A login is an e-mail address or a phone number.

use contracts::normal_login;
use kernel::{Result, refuse, validate};

pub fn validated(login: &str) -> Result<String> {
    let login = validate::required(("login", "账号"), &normal_login(login), 254)?;
    if !is_email_address(&login) && !is_phone_number(&login) {
        refuse!(
            InvalidInput,
            "The login must be an e-mail address, or a phone number without spaces.",
            "账号必须是电子邮箱或不含空格的手机号码。"
        );
    }
    Ok(login)
}

fn is_email_address(login: &str) -> bool {
    let plain = |part: &str| {
        !part.is_empty() && !part.contains(|sign: char| sign.is_whitespace() || "@<>,;\"".contains(sign))
    };
    login.split_once('@').is_some_and(|(mailbox, domain)| {
        plain(mailbox) && domain.contains('.') && domain.split('.').all(plain)
    })
}

fn is_phone_number(login: &str) -> bool {
    let digits = login.strip_prefix('+').unwrap_or(login);
    (7..=15).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::validated;

    #[test]
    fn logins_are_trimmed_folded_and_checked() {
        assert_eq!(validated(" Buyer@Example.COM ").unwrap(), "buyer@example.com");
        assert_eq!(validated("+8613800000000").unwrap(), "+8613800000000");
        for wrong in
            ["", "buyer", "a@b", "a b@example.com", "a@@example.com", "a@example.", "12345", "138 0000 0000"]
        {
            assert!(validated(wrong).is_err(), "{wrong:?}");
        }
    }
}
