//! Roles: named sets of permissions.

use bus::Change;
use contracts::*;
use kernel::{Error, Result, refusal, refuse, validate};
use store::{Db, Json, params};

use crate::AdminService;

/// Not stored, so that it also has the permissions of later versions.
pub(crate) const OWNER: i64 = Role::OWNER_ID;
const MOST_ROLES: usize = 100;

#[async_trait]
impl Roles for AdminService {
    async fn save_role(&self, role: Role) -> Result<Role> {
        check_changeable(role.id)?;
        let name = validate::required(("name", "角色名称"), &role.name, 64)?;
        let permissions: Vec<_> =
            Permission::ALL.iter().filter(|it| role.permissions.contains(&(**it).into())).collect();
        self.context
            .write(move |tx| async move {
                lock(&tx).await?;
                let id = if role.id == 0 {
                    tx.next_id()
                } else {
                    self::permissions(&tx, role.id).await.map(|_| role.id)?
                };
                let saved = tx.one(
                    "INSERT INTO admin_roles (id, name, permissions) VALUES ($1, $2, $3)
                     ON CONFLICT (id) DO UPDATE SET name = $2, permissions = $3
                     RETURNING id, name, permissions",
                    params![id, name, Json(permissions)],
                );
                let saved = saved.await?;
                validate::at_most(("roles", "角色"), all(&tx).await?.len(), MOST_ROLES).map(|()| saved)
            })
            .await
    }

    async fn delete_role(&self, Ref { id }: Ref) -> Result<Empty> {
        check_changeable(id)?;
        self.context
            .write(move |tx| async move {
                lock(&tx).await?;
                permissions(&tx, id).await?;
                let sql = "DELETE FROM admin_roles
                           WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM admin_staff WHERE role_id = $1)";
                if !tx.changed(sql, params![id]).await? {
                    refuse!(InUse, "Some of the staff still have this role.", "仍有员工使用该角色。");
                }
                Ok(Empty {})
            })
            .await
    }

    async fn list_roles(&self, _: Empty) -> Result<RoleList> {
        Ok(RoleList { items: all(&self.context.store).await? })
    }
}

/// Changes of staff and of roles take turns.
pub(crate) async fn lock(tx: &Change) -> Result<()> {
    tx.lock("staff", 0).await
}

pub(crate) async fn permissions(db: &Db, id: i64) -> Result<Vec<i32>> {
    if id == OWNER {
        return Ok(owner().permissions);
    }
    let role: Option<Role> =
        db.optional("SELECT id, name, permissions FROM admin_roles WHERE id = $1", params![id]).await?;
    role.map(|role| role.permissions).ok_or_else(|| not_found(id))
}

fn owner() -> Role {
    Role {
        id: OWNER,
        name: "Owner".into(),
        permissions: Permission::ALL.iter().map(|&it| it.into()).collect(),
    }
}

async fn all(db: &Db) -> Result<Vec<Role>> {
    let stored = db.all("SELECT id, name, permissions FROM admin_roles ORDER BY id", params![]).await?;
    Ok([owner()].into_iter().chain(stored).collect())
}

fn check_changeable(id: i64) -> Result<()> {
    if id == OWNER {
        refuse!(InUse, "The owner's role cannot be changed.", "店主角色不能修改。");
    }
    Ok(())
}

fn not_found(id: i64) -> Error {
    refusal!(NotFound, "There is no role {id}.", "角色 {id} 不存在。")
}
