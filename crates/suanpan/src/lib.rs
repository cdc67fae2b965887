//! The `suanpan` command: options, wiring, and nothing that a shop would call business.

mod accounts;
pub mod commands;
mod data_folder;
mod database;
mod demo;
pub mod options;
pub mod serve;
pub mod wiring;
