//! What nearly every handler needs.

pub(crate) use axum::{Extension, extract::State, response::NoContent};
pub(crate) use contracts::*;
pub(crate) use utoipa_axum::routes;

pub(crate) use crate::{
    Audience, ClientAddress, Gateway, Key, Problem, Query, Routes, extract::Json, problem::Answer,
};
