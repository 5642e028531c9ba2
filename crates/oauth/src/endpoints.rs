//! Registration, tokens, revocation and the start of the device grant.

use accounts::{
    Accounts,
    oauth::{DeviceStart, Tokens},
};
use axum::{Json, extract::State, http::StatusCode};
use serde_json::Value;

use crate::{
    rejection::Rejection,
    request::{ClientForm, Posted},
};

pub async fn register(
    State(accounts): State<Accounts>,
    posted: Posted,
) -> Result<(StatusCode, Json<Value>), Rejection> {
    Ok((StatusCode::CREATED, Json(accounts.register_client(&posted.body, posted.from).await?)))
}

pub async fn token(
    State(accounts): State<Accounts>,
    ClientForm { claim, form, from }: ClientForm,
) -> Result<Json<Tokens>, Rejection> {
    Ok(Json(accounts.exchange(&claim, &form, from).await?))
}

pub async fn revoke(
    State(accounts): State<Accounts>,
    ClientForm { claim, form, from }: ClientForm,
) -> Result<(), Rejection> {
    Ok(accounts.revoke_by_token(&claim, &form, from).await?)
}

pub async fn device(
    State(accounts): State<Accounts>,
    ClientForm { claim, form, from }: ClientForm,
) -> Result<Json<DeviceStart>, Rejection> {
    Ok(Json(accounts.start_device(&claim, &form, from).await?))
}
