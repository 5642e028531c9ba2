//! The people, projects and tokens that every test's database starts with.

use accounts::{Accounts, DirectoryDb, NewUser, Options, OrgRole, Project, Scope};
use bus::Bus;
use secrets::SecretKey;
use sign_in::SignIn;
use store::Db;

const PASSWORD: &str = "a long test password";

pub const SECRET_KEY: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

/// Two tenants. `acme` has the projects `ledger` and `web`; `globex` has `vault`.
#[derive(Clone)]
pub struct Cast {
    /// Owns `acme`. Hers is the first account, and so the operator's.
    pub dana: Member,
    /// An admin of `acme`, and so on both its projects.
    pub sam: Member,
    /// A plain member of `acme`, on no project.
    pub kim: Member,
    /// Owns `globex`: the other tenant.
    pub noor: Member,
    pub ledger: Project,
    pub web: Project,
    pub vault: Project,
}

/// Each token reaches all the person's projects.
#[derive(Clone)]
pub struct Member {
    pub name: &'static str,
    pub email: &'static str,
    pub password: &'static str,
    /// With the scope `write`.
    pub token: String,
    pub read_token: String,
    pub admin_token: String,
}

impl Cast {
    pub(crate) async fn create(database_url: &str) -> Self {
        let db = Db::connect(database_url, 2).await.expect("a database");
        db.migrate().await.expect("the schema");
        let key: SecretKey = SECRET_KEY.parse().expect("a key");
        let db = DirectoryDb::new(db, Bus::in_process());
        let accounts = Accounts::new(db.clone(), Options::new("http://127.0.0.1", key));
        let sign_in = SignIn::new(db.clone(), accounts.clone(), Default::default());
        let hash = sign_in.hash_password(PASSWORD).await.expect("a hash");
        let project = async |org, name| accounts.add_project(org, name).await.expect("a project");
        let cast = Self {
            dana: member(&accounts, &hash, "Dana", "dana@acme.test", "acme", OrgRole::Owner).await,
            sam: member(&accounts, &hash, "Sam", "sam@acme.test", "acme", OrgRole::Admin).await,
            kim: member(&accounts, &hash, "Kim", "kim@acme.test", "acme", OrgRole::Member).await,
            noor: member(&accounts, &hash, "Noor", "noor@globex.test", "globex", OrgRole::Owner)
                .await,
            ledger: project("acme", "Ledger").await,
            web: project("acme", "Web").await,
            vault: project("globex", "Vault").await,
        };
        db.close().await;
        cast
    }
}

async fn member(
    accounts: &Accounts,
    hash: &str,
    name: &'static str,
    email: &'static str,
    org: &str,
    role: OrgRole,
) -> Member {
    let new = NewUser { email, name, org, role, password_hash: Some(hash) };
    accounts.add_user(new).await.expect("a person");
    let token = async |scope| {
        accounts.add_token(email, scope, None).await.expect("a token").expose().to_owned()
    };
    Member {
        name,
        email,
        password: PASSWORD,
        token: token(Scope::Write).await,
        read_token: token(Scope::Read).await,
        admin_token: token(Scope::Admin).await,
    }
}
