//! Bringing the schema up to date, safely when several nodes start at once.

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

use crate::{Db, Fault, connection::connect_once};

/// The role that transactions take on when the URL's own ignores row-level security.
pub(crate) const CONFINED_ROLE: &str = "crewlist_confined";

const RELEASE: &str = env!("CARGO_PKG_VERSION");

impl Db {
    pub async fn migrate(&self) -> Result<(), Fault> {
        // The lock goes with the connection, however this ends.
        let mut conn = connect_once(self.pool.options()).await?;
        conn.execute("SELECT pg_advisory_lock(hashtext('crewlist migrations'))").await?;

        let mut migrator = sqlx::migrate!("../../migrations");
        // A newer release may have been here. `check_release` says whether that matters.
        migrator.set_ignore_missing(true).set_locking(false);
        migrator.run_direct(None, &mut conn, false).await?;
        check_release(&mut conn).await?;
        if self.bypasses_security {
            confine(&mut conn).await?;
        }
        self.rebuild_outdated_terms().await?;
        Ok(conn.close().await?)
    }
}

async fn check_release(conn: &mut PgConnection) -> Result<(), Fault> {
    let needed: Option<String> = sqlx::query_scalar(
        "SELECT array_to_string(oldest_release, '.') FROM installation
         WHERE oldest_release > string_to_array(split_part($1, '-', 1), '.')::integer[]",
    )
    .bind(RELEASE)
    .fetch_optional(conn)
    .await?;
    needed.map_or(Ok(()), |needed| {
        Err(Fault::Unfit(format!(
            "This database needs Crewlist {needed} or later, and this is {RELEASE}. \
             Upgrade this server."
        )))
    })
}

async fn confine(conn: &mut PgConnection) -> Result<(), Fault> {
    // Roles belong to the cluster, where our lock does not hold off other databases' nodes.
    let grant = format!(
        "DO $$ BEGIN
            IF to_regrole('{CONFINED_ROLE}') IS NULL THEN
                BEGIN
                    CREATE ROLE {CONFINED_ROLE} NOLOGIN;
                EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
                END;
            END IF;
            -- From Postgres 16, a role's maker is its member without the right to take it on.
            IF NOT pg_has_role('{CONFINED_ROLE}', (CASE
                WHEN current_setting('server_version_num')::integer < 160000 THEN 'member'
                ELSE 'set' END)) THEN
                -- By name: the keyword crashes some builds of Supabase's Postgres.
                EXECUTE format('GRANT {CONFINED_ROLE} TO %I', current_user);
            END IF;
            EXECUTE format(
                'GRANT USAGE ON SCHEMA %1$I TO {CONFINED_ROLE};
                 GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %1$I TO {CONFINED_ROLE};
                 GRANT USAGE ON ALL SEQUENCES IN SCHEMA %1$I TO {CONFINED_ROLE}',
                current_schema());
        END $$"
    );
    conn.execute(AssertSqlSafe(grant)).await.map(drop).map_err(|error| {
        Fault::Unfit(format!(
            "The role in DATABASE_URL bypasses row-level security, and the role {CONFINED_ROLE} \
             could not be set up in its place ({error}). Use a role without BYPASSRLS."
        ))
    })
}
