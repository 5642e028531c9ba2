//! Import and export, through the tool and REST.

mod again;
mod doors;
mod own_files;
mod round_trip;
mod ticks;

use reqwest::{Body, RequestBuilder, Response};
use testkit::{Value, World};

fn import_request(
    world: &World,
    project: &str,
    query: &str,
    file: impl Into<Body>,
) -> RequestBuilder {
    let url = world.url(&format!("/api/v1/projects/acme/{project}/import?{query}"));
    world.http.post(url).bearer_auth(&world.cast.dana.token).body(file)
}

/// Imports a file into one of acme's projects, and gives the answer.
async fn import(world: &World, project: &str, query: &str, file: &str) -> Value {
    let response =
        import_request(world, project, query, file.to_owned()).send().await.expect("an answer");
    let (status, answer) = (response.status(), response.json::<Value>().await.expect("JSON"));
    assert_eq!(status, 200, "{answer}");
    answer
}

/// Imports files with their paths into the ledger, as the program sends a folder.
async fn import_files(world: &World, files: &[(&str, &[u8])]) -> Value {
    let mut body = Vec::new();
    for (path, bytes) in files {
        let head = format!(
            "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{path}\"\r\n\r\n"
        );
        body.extend([head.as_bytes(), bytes, b"\r\n"].concat());
    }
    body.extend(b"--cut--\r\n");
    let request = import_request(world, "ledger", "", body);
    let request = request.header("content-type", "multipart/form-data; boundary=cut");
    request.send().await.expect("an answer").json().await.expect("JSON")
}

/// How many rows were added, were already there, and were skipped.
fn counts(answer: &Value) -> [u64; 3] {
    ["added", "existing", "skipped"].map(|name| answer[name].as_u64().expect("a count"))
}

async fn get(world: &World, token: &str, path: &str) -> Response {
    world.http.get(world.url(path)).bearer_auth(token).send().await.expect("an answer")
}

async fn export(world: &World, project: &str, format: &str) -> String {
    let path = format!("/api/v1/projects/acme/{project}/export?format={format}");
    let response = get(world, &world.cast.dana.read_token, &path).await;
    assert_eq!(response.status(), 200);
    String::from_utf8(response.bytes().await.expect("a whole export").into()).expect("UTF-8")
}
