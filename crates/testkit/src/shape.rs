//! The ways that a shop can be deployed.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One process on one SQLite file.
    Sqlite,
    /// One process on PostgreSQL.
    Postgres,
    /// A process and a PostgreSQL database for each service, with gRPC and RabbitMQ between them.
    Split,
}

impl Shape {
    pub fn from_env() -> Self {
        std::env::var("SUANPAN_TEST_SHAPE").map_or(Self::Sqlite, |name| name.parse().unwrap())
    }
}

impl FromStr for Shape {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "sqlite" => Ok(Self::Sqlite),
            "postgres" => Ok(Self::Postgres),
            "split" => Ok(Self::Split),
            _ => Err(format!("{name:?} is not sqlite, postgres or split")),
        }
    }
}

/// The address of a server that `scripts/with-servers` has started.
pub(crate) fn server(variable: &str) -> String {
    std::env::var(variable)
        .unwrap_or_else(|_| panic!("{variable} is not set; run this under scripts/with-servers"))
}
