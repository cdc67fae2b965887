//! What an account may do.

use crate::{Account, Permission, Role};

impl Role {
    pub const OWNER_ID: i64 = 1;
}

impl Account {
    pub fn may(&self, permission: Permission) -> bool {
        self.permissions.contains(&permission.into())
    }
}
