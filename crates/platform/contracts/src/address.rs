//! What makes an address deliverable, for a member's address book and for staff's corrections alike.

use kernel::{Result, refuse, validate};

use crate::Address;

impl Address {
    pub fn validated(self) -> Result<Self> {
        let phone = validate::required(("phone", "电话"), &self.phone, 32)?;
        let digits = phone.chars().filter(char::is_ascii_digit).count();
        if digits < 5 || phone.chars().any(|sign| !sign.is_ascii_digit() && !"+-() #,".contains(sign)) {
            refuse!(InvalidInput, "{phone:?} is not a phone number.", "{phone:?} 不是有效的电话号码。");
        }
        Ok(Self {
            id: self.id,
            name: validate::required(("name", "收件人"), &self.name, 64)?,
            phone,
            province: validate::required(("province", "省份"), &self.province, 64)?,
            city: validate::required(("city", "城市"), &self.city, 64)?,
            district: validate::line(("district", "区县"), &self.district, 64)?,
            street: validate::required(("street", "详细地址"), &self.street, 200)?,
        })
    }
}
