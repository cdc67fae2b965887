//! A member's address book. An order keeps its own copy, so changes here harm none.

use contracts::*;
use kernel::{Error, Result, refusal, validate};
use store::params;

use crate::{MemberService, accounts};

const MOST_ADDRESSES: usize = 100;

#[async_trait]
impl Addresses for MemberService {
    async fn save_address(&self, change: AddressChange) -> Result<Address> {
        let AddressChange { member_id, address_id, address } = change;
        let address = address.unwrap_or_default().validated()?;
        self.context
            .write(move |tx| async move {
                tx.lock("addresses", member_id).await?;
                let known: Vec<i64> =
                    tx.all("SELECT id FROM member_addresses WHERE member_id = $1", params![member_id]).await?;
                match address_id {
                    Some(id) if !known.contains(&id) => return Err(not_found(id)),
                    Some(_) => {}
                    None => validate::at_most(("addresses", "收货地址"), known.len() + 1, MOST_ADDRESSES)?,
                }
                let address = Address { id: address_id.unwrap_or_else(|| tx.next_id()), ..address };
                let Address { id, name, phone, province, city, district, street } = &address;
                tx.run(
                    "INSERT INTO member_addresses (member_id, id, name, phone, province, city, district, street)
                     VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
                     ON CONFLICT (member_id, id) DO UPDATE
                     SET name = $3, phone = $4, province = $5, city = $6, district = $7, street = $8",
                    params![member_id, *id, name, phone, province, city, district, street],
                )
                .await?;
                Ok(address)
            })
            .await
    }

    async fn list_addresses(&self, member: MemberRef) -> Result<AddressList> {
        let sql = "SELECT id, name, phone, province, city, district, street FROM member_addresses
                   WHERE member_id = $1 ORDER BY id DESC";
        Ok(AddressList {
            items: self.context.store.all(sql, params![member.member_id]).await?,
            next_cursor: None,
        })
    }

    async fn delete_address(&self, OwnRef { member_id, id }: OwnRef) -> Result<Empty> {
        let sql = "DELETE FROM member_addresses WHERE member_id = $1 AND id = $2";
        let deleted = self.context.store.change(sql, params![member_id, id]);
        deleted.await?.then_some(Empty {}).ok_or_else(|| not_found(id))
    }

    async fn get_buyer(&self, OwnRef { member_id, id }: OwnRef) -> Result<Buyer> {
        let sql = "SELECT m.login, m.disabled, m.points - m.points_held,
                          COALESCE((SELECT percent_off FROM member_levels l
                                    WHERE l.growth <= m.growth ORDER BY l.growth DESC LIMIT 1), 0),
                          a.name, a.phone, a.province, a.city, a.district, a.street
                   FROM member_addresses a JOIN members m ON m.id = a.member_id
                   WHERE a.member_id = $1 AND a.id = $2";
        match self.context.store.optional(sql, params![member_id, id]).await? {
            Some((
                login,
                false,
                points_available,
                level_percent_off,
                name,
                phone,
                province,
                city,
                district,
                street,
            )) => {
                let address = Some(Address { id, name, phone, province, city, district, street });
                Ok(Buyer { login, address, level_percent_off, points_available })
            }
            Some(_) => Err(accounts::disabled()),
            None => Err(not_found(id)),
        }
    }
}

fn not_found(id: i64) -> Error {
    refusal!(NotFound, "There is no address {id}.", "收货地址 {id} 不存在。")
}
