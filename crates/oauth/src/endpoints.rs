//! Registration, tokens, revocation and the start of the device grant.

use axum::{Json, extract::State, http::StatusCode};
use grants::Grants;
use grants::{DeviceStart, Tokens};
use serde_json::Value;

use crate::{
    rejection::Rejection,
    request::{ClientForm, Posted},
};

pub async fn register(
    State(grants): State<Grants>,
    posted: Posted,
) -> Result<(StatusCode, Json<Value>), Rejection> {
    Ok((StatusCode::CREATED, Json(grants.register_client(&posted.body, posted.from).await?)))
}

pub async fn token(
    State(grants): State<Grants>,
    ClientForm { claim, form, from }: ClientForm,
) -> Result<Json<Tokens>, Rejection> {
    Ok(Json(grants.exchange(&claim, &form, from).await?))
}

pub async fn revoke(
    State(grants): State<Grants>,
    ClientForm { claim, form, from }: ClientForm,
) -> Result<(), Rejection> {
    Ok(grants.revoke_by_token(&claim, &form, from).await?)
}

pub async fn device(
    State(grants): State<Grants>,
    ClientForm { claim, form, from }: ClientForm,
) -> Result<Json<DeviceStart>, Rejection> {
    Ok(Json(grants.start_device(&claim, &form, from).await?))
}
