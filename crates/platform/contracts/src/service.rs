//! The services that keep books. One name serves for options, logs and tables.

use std::{fmt, str::FromStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Service {
    Member,
    Product,
    Cart,
    Promotion,
    Order,
    Shipping,
    Admin,
    Records,
    Printing,
}

impl Service {
    pub const ALL: [Self; 9] = [
        Self::Member,
        Self::Product,
        Self::Cart,
        Self::Promotion,
        Self::Order,
        Self::Shipping,
        Self::Admin,
        Self::Records,
        Self::Printing,
    ];

    /// Whether it keeps books that the audit compares with orders.
    pub fn follows_orders(self) -> bool {
        !matches!(self, Self::Cart | Self::Order | Self::Printing)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Member => "member",
            Self::Product => "product",
            Self::Cart => "cart",
            Self::Promotion => "promotion",
            Self::Order => "order",
            Self::Shipping => "shipping",
            Self::Admin => "admin",
            Self::Records => "records",
            Self::Printing => "printing",
        }
    }
}

impl fmt::Display for Service {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Service {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|service| service.name() == name)
            .ok_or_else(|| format!("no service is named {name:?}"))
    }
}
