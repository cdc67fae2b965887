//! Registering, logging in, and ending tokens.

use contracts::*;
use kernel::{Error, Result, password, refusal};
use store::params;

use crate::{MemberService, login};

const MEMBER_COLUMNS: &str = "id, login, points, points_held, growth, disabled, created_at";

#[async_trait]
impl Accounts for MemberService {
    async fn register(&self, credentials: Credentials) -> Result<Account> {
        let login = login::validated(&credentials.login)?;
        let hash = password::hash(credentials.password).await?;
        let registered = self.context.write(move |tx| async move {
            tx.optional(
                "INSERT INTO members (id, login, password_hash, created_at) VALUES ($1, $2, $3, $4)
                 ON CONFLICT (login) DO NOTHING
                 RETURNING id, login, token_epoch",
                params![tx.next_id(), login, hash, tx.now],
            )
            .await
        });
        registered
            .await?
            .ok_or_else(|| refusal!(AlreadyExists, "That login is already registered.", "该账号已被注册。"))
    }

    async fn log_in(&self, credentials: Credentials) -> Result<Account> {
        let login = normal_login(&credentials.login);
        let sql = "SELECT id, token_epoch, password_hash FROM members WHERE login = $1";
        let found = self.context.store.optional(sql, params![&login]).await?;
        let found = found
            .map(|(id, token_epoch, hash)| (Account { id, login, token_epoch, ..Account::default() }, hash));
        let account = password::verify(credentials.password, found).await?;
        self.get_account(Ref { id: account.id }).await.map(|_| account)
    }

    async fn get_account(&self, member: Ref) -> Result<Account> {
        let sql = "SELECT id, login, token_epoch FROM members WHERE id = $1 AND NOT disabled";
        self.context.store.optional(sql, params![member.id]).await?.ok_or_else(disabled)
    }

    async fn change_password(&self, change: PasswordChange) -> Result<Account> {
        let id = change.account_id;
        let current =
            self.context.store.one("SELECT password_hash FROM members WHERE id = $1", params![id]).await?;
        let hash = password::replace(current, change.current_password, change.new_password).await?;
        self.context
            .write(move |tx| async move {
                tx.one(
                    "UPDATE members SET password_hash = $2, token_epoch = token_epoch + 1 WHERE id = $1
                     RETURNING id, login, token_epoch",
                    params![id, hash],
                )
                .await
            })
            .await
    }

    async fn get_member(&self, MemberRef { member_id }: MemberRef) -> Result<Member> {
        let sql = format!("SELECT {MEMBER_COLUMNS} FROM members WHERE id = $1");
        self.context.store.optional(&sql, params![member_id]).await?.ok_or_else(|| not_found(member_id))
    }

    async fn list_members(&self, query: MemberQuery) -> Result<MemberList> {
        let window = Window::new(query.cursor, query.limit)?;
        let mut select = store::Select::new(format!("SELECT {MEMBER_COLUMNS} FROM members"));
        select.and_maybe("login = $", query.login.as_deref().map(normal_login));
        let rows = select.page(&self.context.store, "id", window.before, window.rows).await?;
        let (items, next_cursor) = window.cut(rows, |member: &Member| member.id);
        Ok(MemberList { items, next_cursor })
    }

    async fn update_member(&self, MemberChange { member_id, disabled }: MemberChange) -> Result<Member> {
        let sql = "UPDATE members SET disabled = $2, token_epoch = token_epoch + 1 WHERE id = $1 AND disabled <> $2";
        self.context.store.change(sql, params![member_id, disabled]).await?;
        self.get_member(MemberRef { member_id }).await
    }
}

pub(crate) fn disabled() -> Error {
    refusal!(Unauthenticated, "This account is disabled.", "该账号已被停用。")
}

pub(crate) fn not_found(member_id: i64) -> Error {
    refusal!(NotFound, "There is no member {member_id}.", "会员 {member_id} 不存在。")
}
