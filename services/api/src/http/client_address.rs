//! Where a request comes from, for the audit log and for the limits on guessing.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use axum::{
    extract::{ConnectInfo, Request, State},
    http::HeaderMap,
};
use ipnet::IpNet;

pub(crate) type Ranges = Arc<[IpNet]>;

/// Addresses and ranges of them, as a setting lists them.
pub(crate) fn ranges(list: &str) -> Result<Ranges, &'static str> {
    let range = |text: &str| text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    let ranges = list.split(',').map(str::trim).filter(|text| !text.is_empty()).map(range);
    ranges
        .collect::<Result<_, _>>()
        .map_err(|_| "it must list addresses or ranges, as in 127.0.0.1,10.0.0.0/8")
}

/// Gives the request its client's `IpAddr`, which is all that the doors read.
pub(crate) async fn find_client(State(proxies): State<Ranges>, mut request: Request) -> Request {
    if let Some(&ConnectInfo(peer)) = request.extensions().get::<ConnectInfo<SocketAddr>>() {
        let client = client(peer.ip().to_canonical(), request.headers(), &proxies);
        request.extensions_mut().insert(client);
    }
    request
}

/// Each proxy adds its own peer to `X-Forwarded-For`. So the list is believed from its end, for as
/// long as a trusted proxy is the one who speaks.
fn client(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
    let lists = headers.get_all("x-forwarded-for").into_iter().rev();
    let mut hops =
        lists.flat_map(|list| list.to_str().unwrap_or_default().rsplit(',')).map(str::trim);
    let mut client = peer;
    while proxies.iter().any(|range| range.contains(&client))
        && let Some(hop) = hops.next()
        && let Ok(address) =
            hop.parse::<IpAddr>().or_else(|_| hop.parse().map(|at: SocketAddr| at.ip()))
    {
        client = address.to_canonical();
    }
    client
}
