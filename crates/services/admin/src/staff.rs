//! Staff accounts. There is no default password, and the shop always keeps an owner.

use contracts::*;
use kernel::{Error, Result, password, refusal, refuse, validate};
use store::{Db, params};

use crate::{
    AdminService,
    roles::{self, OWNER},
};

pub const FIRST_LOGIN: &str = "admin";
const MOST_COLLEAGUES: usize = 1_000;

impl AdminService {
    /// Creates the first account unless the shop has one, and says whether it did.
    pub async fn create_first_staff(&self, password: String) -> Result<bool> {
        if self.context.store.one("SELECT EXISTS (SELECT 1 FROM admin_staff)", params![]).await? {
            return Ok(false);
        }
        let hash = password::hash(password).await?;
        let sql = "INSERT INTO admin_staff (id, login, password_hash, role_id) VALUES ($1, $2, $3, $4)
                   ON CONFLICT DO NOTHING";
        self.context
            .write(move |tx| async move { tx.changed(sql, params![tx.next_id(), FIRST_LOGIN, hash, OWNER]).await })
            .await
    }
}

#[async_trait]
impl Staff for AdminService {
    async fn log_in_staff(&self, credentials: Credentials) -> Result<Account> {
        let sql = "SELECT id, token_epoch, password_hash FROM admin_staff WHERE login = $1";
        let found = self.context.store.optional(sql, params![normal_login(&credentials.login)]).await?;
        let found = found.map(|(id, token_epoch, hash)| ((id, token_epoch), hash));
        let (id, token_epoch) = password::verify(credentials.password, found).await?;
        Ok(Account { token_epoch, ..account(&self.context.store, id).await? })
    }

    async fn get_staff_account(&self, staff: Ref) -> Result<Account> {
        account(&self.context.store, staff.id).await
    }

    async fn change_staff_password(&self, change: PasswordChange) -> Result<Account> {
        let (id, sql) = (change.account_id, "SELECT password_hash FROM admin_staff WHERE id = $1");
        let current = self.context.store.one(sql, params![id]).await?;
        let hash = password::replace(current, change.current_password, change.new_password).await?;
        self.context
            .write(move |tx| async move {
                let sql =
                    "UPDATE admin_staff SET password_hash = $2, token_epoch = token_epoch + 1 WHERE id = $1";
                tx.run(sql, params![id, hash]).await?;
                account(&tx, id).await
            })
            .await
    }

    async fn reset_password(&self, credentials: Credentials) -> Result<Account> {
        let (login, hash) = (normal_login(&credentials.login), password::hash(credentials.password).await?);
        self.context
            .write(move |tx| async move {
                let sql = "UPDATE admin_staff
                           SET password_hash = $2, token_epoch = token_epoch + 1, disabled = FALSE
                           WHERE login = $1 RETURNING id";
                let id = tx.optional(sql, params![&login, hash]).await?.ok_or_else(|| not_found(&login))?;
                account(&tx, id).await
            })
            .await
    }

    async fn save_colleague(&self, colleague: Colleague) -> Result<Colleague> {
        let Colleague { id, login, password, role_id, disabled } = colleague;
        let login = validate::required(("login", "账号"), &normal_login(&login), 64)?;
        if login.contains(':') {
            refuse!(InvalidInput, "A staff login must not contain a colon.", "员工账号不能包含冒号。");
        }
        let hash = match password {
            None if id != 0 => None,
            password => Some(password::hash(password.unwrap_or_default()).await?),
        };
        self.context
            .write(move |tx| async move {
                roles::lock(&tx).await?;
                roles::permissions(&tx, role_id).await?;
                let (mut id, known) = (id, all(&tx).await?);
                if id == 0 {
                    if known.iter().any(|other| other.login == login) {
                        refuse!(AlreadyExists, "That login is already registered.", "该账号已被注册。");
                    }
                    validate::at_most(("staff accounts", "员工账号"), known.len() + 1, MOST_COLLEAGUES)?;
                    id = tx.next_id();
                    let sql = "INSERT INTO admin_staff (id, login, password_hash, role_id)
                               VALUES ($1, $2, '', $3)";
                    tx.run(sql, params![id, &login, role_id]).await?;
                } else if !known.iter().any(|other| other.id == id && other.login == login) {
                    return Err(not_found(&login));
                }
                let ends_tokens = i64::from(hash.is_some() || disabled);
                tx.run(
                    "UPDATE admin_staff
                     SET role_id = $2, disabled = $3, password_hash = COALESCE($4, password_hash),
                         token_epoch = token_epoch + $5
                     WHERE id = $1",
                    params![id, role_id, disabled, hash, ends_tokens],
                )
                .await?;
                if !all(&tx).await?.iter().any(|other| other.role_id == OWNER && !other.disabled) {
                    refuse!(
                        InUse,
                        "The shop must keep an owner who can log in.",
                        "店铺必须保留一个可登录的店主账号。"
                    );
                }
                Ok(Colleague { id, login, password: None, role_id, disabled })
            })
            .await
    }

    async fn list_colleagues(&self, _: Empty) -> Result<ColleagueList> {
        Ok(ColleagueList { items: all(&self.context.store).await? })
    }
}

async fn all(db: &Db) -> Result<Vec<Colleague>> {
    db.all("SELECT id, login, role_id, disabled FROM admin_staff ORDER BY id", params![]).await
}

async fn account(db: &Db, id: i64) -> Result<Account> {
    let sql = "SELECT login, token_epoch, role_id FROM admin_staff WHERE id = $1 AND NOT disabled";
    let Some((login, token_epoch, role_id)) = db.optional(sql, params![id]).await? else {
        refuse!(Unauthenticated, "This account is disabled.", "该账号已被停用。");
    };
    Ok(Account { id, login, token_epoch, permissions: roles::permissions(db, role_id).await? })
}

fn not_found(login: &str) -> Error {
    refusal!(NotFound, "There is no staff account {login:?}.", "员工账号 {login:?} 不存在。")
}
