//! Password reset by a one-time link. A link belongs to the token epoch that it was made in,
//! so any change of password ends every link.

use bus::Prune;
use contracts::*;
use kernel::{
    Result, digest, password, refusal,
    time::{DAY, HOUR},
};
use store::params;

use crate::{MemberService, accounts};

const LINK_LIFE: i64 = HOUR;

pub(crate) const OLD_LINKS: Prune = Prune {
    name: "password-links",
    keep_for: DAY,
    delete: "DELETE FROM member_resets WHERE id IN (SELECT id FROM member_resets WHERE id < $1 LIMIT $2)",
};

#[async_trait]
impl PasswordResets for MemberService {
    async fn request_reset_mail(&self, request: ResetRequest) -> Result<ResetAnswer> {
        let login = normal_login(&request.login);
        let answer = ResetAnswer { by_mail: self.mailer.is_some() && login.contains('@') };
        if answer.by_mail {
            // Whether the login is known is found out later, so the answer's timing does not tell.
            let mail = Mail { login, kind: MailKind::PasswordReset.into(), ..Mail::default() };
            self.context
                .write(move |tx| async move { tx.publish(&Mail { mail_id: tx.next_id(), ..mail }).await })
                .await?;
        }
        Ok(answer)
    }

    async fn issue_reset_link(&self, MemberRef { member_id }: MemberRef) -> Result<ResetLink> {
        let token = hex::encode(rand::random::<[u8; 32]>());
        let (url, digest) =
            (format!("{}/password/reset?token={token}", self.public_url), digest(token.as_bytes()));
        self.context
            .write(move |tx| async move {
                let expires_at = tx.now + LINK_LIFE;
                let sql = "INSERT INTO member_resets (id, digest, member_id, token_epoch, expires_at)
                           SELECT $1, $2, id, token_epoch, $4 FROM members WHERE id = $3";
                let is_issued = tx.changed(sql, params![tx.next_id(), digest, member_id, expires_at]).await?;
                is_issued
                    .then_some(ResetLink { url, expires_at })
                    .ok_or_else(|| accounts::not_found(member_id))
            })
            .await
    }

    async fn use_reset_link(&self, reset: PasswordReset) -> Result<Account> {
        let spent = || {
            refusal!(
                InvalidInput,
                "This link has been used or has expired. Ask for a new one.",
                "链接已使用或已过期，请重新申请。"
            )
        };
        let sql = "SELECT member_id, token_epoch FROM member_resets WHERE digest = $1 AND expires_at > $2";
        let link = self
            .context
            .store
            .optional(sql, params![digest(reset.token.as_bytes()), self.context.clock.now()]);
        let (member_id, token_epoch): (i64, i64) = link.await?.ok_or_else(spent)?;
        let hash = password::hash(reset.password).await?;
        let sql = "UPDATE members SET password_hash = $3, token_epoch = token_epoch + 1
                   WHERE id = $1 AND token_epoch = $2 AND NOT disabled
                   RETURNING id, login, token_epoch";
        let changed = self
            .context
            .write(move |tx| async move { tx.optional(sql, params![member_id, token_epoch, hash]).await });
        changed.await?.ok_or_else(spent)
    }
}
