//! A real PgBouncer with its stock settings, which takes only TLS and a password.

use std::{
    env, fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use tokio::{
    net::TcpStream,
    process::{Child, Command},
};

use crate::{eventually, free_port, scratch_folder};

const CERTIFY: &str = "
    key='-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes'
    openssl req -x509 $key -subj /CN=Authority -keyout authority.key -out authority.pem
    openssl req -x509 $key -subj /CN=localhost -keyout pooler.key -out pooler.pem \\
        -CA authority.pem -CAkey authority.key \\
        -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
    chmod a+r pooler.key";

pub struct Pooler {
    /// Without parameters.
    pub url: String,
    /// The certificate of the private authority that signed the pooler's.
    pub authority: PathBuf,
    _process: Child,
}

impl Pooler {
    pub(crate) async fn start(socket: &Path, database: &str, user: &str) -> Self {
        let (folder, port) = (scratch_folder(), free_port());
        let made = Command::new("sh").args(["-ec", CERTIFY]).current_dir(&folder).output().await;
        let made = made.expect("a shell");
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        let sockets = socket.parent().expect("a folder").display();
        let settings = format!(
            "[databases]\n* = host={sockets}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\nclient_tls_sslmode = require\n\
             client_tls_key_file = pooler.key\nclient_tls_cert_file = pooler.pem\n"
        );
        fs::write(folder.join("pgbouncer.ini"), settings).expect("settings");
        fs::write(folder.join("users"), format!("\"{user}\" \"p@ss word\"\n")).expect("users");

        // It refuses root, and must be let in to Postgres's socket.
        let owner = socket.metadata().expect("Postgres's socket");
        let mut command = Command::new("pgbouncer");
        command.env("PATH", env::var("PATH").unwrap_or_default() + ":/usr/sbin");
        command.args(["--quiet", "pgbouncer.ini"]).current_dir(&folder).uid(owner.uid());
        let process =
            command.kill_on_drop(true).spawn().expect("pgbouncer, which scripts/test installs");
        eventually("PgBouncer to listen", async || {
            TcpStream::connect(("127.0.0.1", port)).await.is_ok()
        })
        .await;
        let url = format!("postgres://{user}:p%40ss%20word@localhost:{port}/{database}");
        Self { url, authority: folder.join("authority.pem"), _process: process }
    }
}
