//! Registering, logging in, and telling who a token belongs to.

use std::{net::IpAddr, time::Duration};

use contracts::*;
use kernel::{Result, refuse};
use moka::sync::Cache;

use crate::{Audience, Gateway, throttle::Counter, tokens};

/// Members' tokens that were good less than a second ago. Staff's, and a submit, are checked afresh.
pub(crate) struct Verified(Cache<String, Account>);

impl Default for Verified {
    fn default() -> Self {
        Self(Cache::builder().max_capacity(50_000).time_to_live(Duration::from_secs(1)).build())
    }
}

impl Gateway {
    /// Returns the new account and its token.
    pub async fn register(&self, credentials: Credentials, from: IpAddr) -> Result<(Account, String)> {
        if !self.sandbox {
            self.throttle.count(&Counter::SignUps(from))?;
        }
        self.session(Audience::Member, self.services.accounts().register(credentials).await?)
    }

    pub async fn log_in(
        &self,
        audience: Audience,
        credentials: Credentials,
        from: IpAddr,
    ) -> Result<(Account, String)> {
        let counters = [Counter::FailuresFrom(from), Counter::failures_of(audience, &credentials.login)];
        let attempt = match audience {
            Audience::Member => self.services.accounts().log_in(credentials),
            Audience::Staff => self.services.staff().log_in_staff(credentials),
        };
        self.session(audience, self.throttle.count_failure(&counters, attempt).await?)
    }

    /// Ends the account's earlier tokens, and returns a new one.
    pub async fn change_password(
        &self,
        audience: Audience,
        account: &Account,
        change: PasswordChange,
    ) -> Result<(Account, String)> {
        if account.id == 0 {
            refuse!(Forbidden, "An API key has no password.", "API 密钥没有密码。");
        }
        let change = PasswordChange { account_id: account.id, ..change };
        let attempt = match audience {
            Audience::Member => self.services.accounts().change_password(change),
            Audience::Staff => self.services.staff().change_staff_password(change),
        };
        let account =
            self.throttle.count_failure(&[Counter::failures_of(audience, &account.login)], attempt).await?;
        self.verified.0.invalidate_all();
        self.session(audience, account)
    }

    pub async fn request_reset(&self, request: ResetRequest, from: IpAddr) -> Result<ResetAnswer> {
        self.throttle.count(&Counter::ResetsFrom(from))?;
        self.throttle.count(&Counter::ResetsOf(kernel::digest(normal_login(&request.login).as_bytes())))?;
        self.services.password_resets().request_reset_mail(request).await
    }

    /// Ends the member's earlier tokens, and returns a new one.
    pub async fn reset_password(&self, reset: PasswordReset) -> Result<(Account, String)> {
        let account = self.services.password_resets().use_reset_link(reset).await?;
        self.verified.0.invalidate_all();
        self.session(Audience::Member, account)
    }

    pub async fn update_member(&self, change: MemberChange) -> Result<Member> {
        self.services.accounts().update_member(change).await.inspect(|_| self.verified.0.invalidate_all())
    }

    pub async fn authenticate(&self, audience: Audience, token: &str) -> Result<Account> {
        let cache = (audience == Audience::Member).then_some(&self.verified.0);
        if let Some(account) = cache.and_then(|cache| cache.get(token)) {
            return Ok(account);
        }
        let (id, token_epoch) = self.tokens.read(audience, token, self.clock.now())?;
        let account = self.current_account(audience, id, token_epoch).await?;
        cache.inspect(|cache| cache.insert(token.into(), account.clone()));
        Ok(account)
    }

    pub async fn submit(&self, member: &Account, basket: Basket) -> Result<Order> {
        self.current_account(Audience::Member, member.id, member.token_epoch).await?;
        self.services.checkout().submit(Basket { member_id: member.id, ..basket }).await
    }

    async fn current_account(&self, audience: Audience, id: i64, token_epoch: i64) -> Result<Account> {
        let account = match audience {
            Audience::Member => self.services.accounts().get_account(Ref { id }).await?,
            Audience::Staff => self.services.staff().get_staff_account(Ref { id }).await?,
        };
        if account.token_epoch == token_epoch { Ok(account) } else { Err(tokens::log_in_first()) }
    }

    fn session(&self, audience: Audience, account: Account) -> Result<(Account, String)> {
        self.tokens.issue(audience, &account, self.clock.now()).map(|token| (account, token))
    }
}
