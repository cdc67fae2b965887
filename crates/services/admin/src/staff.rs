//! Staff accounts. There is no default password.

use contracts::*;
use kernel::{Result, password, refusal};
use store::params;

use crate::AdminService;

pub const FIRST_LOGIN: &str = "admin";

impl AdminService {
    /// Creates the first account unless the shop has one, and says whether it did.
    pub async fn create_first_staff(&self, password: String) -> Result<bool> {
        if self.context.store.one("SELECT EXISTS (SELECT 1 FROM admin_staff)", params![]).await? {
            return Ok(false);
        }
        let hash = password::hash(password).await?;
        let sql =
            "INSERT INTO admin_staff (id, login, password_hash) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        self.context
            .write(move |tx| async move { tx.changed(sql, params![tx.next_id(), FIRST_LOGIN, hash]).await })
            .await
    }
}

#[async_trait]
impl Staff for AdminService {
    async fn log_in_staff(&self, credentials: Credentials) -> Result<Account> {
        let login = normal_login(&credentials.login);
        let sql = "SELECT id, token_epoch, password_hash FROM admin_staff WHERE login = $1";
        let found = self.context.store.optional(sql, params![&login]).await?;
        let found = found.map(|(id, token_epoch, hash)| (Account { id, login, token_epoch }, hash));
        password::verify(credentials.password, found).await
    }

    async fn get_staff_account(&self, staff: Ref) -> Result<Account> {
        let sql = "SELECT id, login, token_epoch FROM admin_staff WHERE id = $1";
        let account = self.context.store.optional(sql, params![staff.id]).await?;
        account.ok_or_else(|| refusal!(Unauthenticated, "This account is disabled.", "该账号已被停用。"))
    }

    async fn change_staff_password(&self, change: PasswordChange) -> Result<Account> {
        let id = change.account_id;
        let current = self
            .context
            .store
            .one("SELECT password_hash FROM admin_staff WHERE id = $1", params![id])
            .await?;
        let hash = password::replace(current, change.current_password, change.new_password).await?;
        let sql = "UPDATE admin_staff SET password_hash = $2, token_epoch = token_epoch + 1 WHERE id = $1
                   RETURNING id, login, token_epoch";
        self.context.write(move |tx| async move { tx.one(sql, params![id, hash]).await }).await
    }
}
