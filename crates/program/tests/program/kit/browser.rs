use reqwest::{Client, Response};

use super::Desk;

/// Dana, signed in to the board.
pub struct Browser {
    http: Client,
    server: String,
    cookie: String,
}

impl Browser {
    pub async fn at(desk: &Desk) -> Self {
        Self::of(desk, &desk.world.cast.dana).await
    }

    pub async fn of(desk: &Desk, member: &testkit::Member) -> Self {
        let login = desk.world.login(member).await;
        let cookie = format!("crewlist={}", login.cookie.expose());
        Self { http: desk.world.http.clone(), server: desk.wire.url.clone(), cookie }
    }

    pub async fn page(&self, path: &str) -> String {
        let request =
            self.http.get(format!("{}{path}", self.server)).header("cookie", &self.cookie);
        request.send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
    }

    pub async fn post(&self, path: &str, form: &[(&str, &str)]) -> Response {
        let request =
            self.http.post(format!("{}{path}", self.server)).header("cookie", &self.cookie);
        request
            .header("origin", &self.server)
            .form(form)
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap()
    }
}
