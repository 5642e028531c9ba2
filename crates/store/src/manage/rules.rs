//! An org's rules on who and what gets in. `unmet_rule` in the migrations applies them.

use lists::{OrgId, PersonId, Time};
use serde::{Deserialize, Serialize};

use super::Member;
use crate::{Directory, Fault};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, sqlx::FromRow)]
#[serde(default)]
pub struct OrgRules {
    pub requires_second_factor: bool,
    pub requires_sso: bool,
    /// How long after its making a token reaches the org.
    pub token_days: Option<i32>,
    /// The origins of the apps that may connect. None allows any.
    pub allowed_apps: Option<Vec<String>>,
}

impl OrgRules {
    pub fn allow_app(&self, origin: &str) -> bool {
        self.allowed_apps.as_ref().is_none_or(|all| all.iter().any(|it| it == origin))
    }
}

/// How a person of the org signs in.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct MemberSignIn {
    #[sqlx(flatten)]
    pub member: Member,
    pub has_second_factor: bool,
    /// They have been through the org's own provider.
    pub uses_sso: bool,
    /// Their second factor does not count until the provider or an admin confirms them.
    pub doubted_at: Option<Time>,
    /// When a browser of theirs was last used.
    pub last_seen_at: Option<Time>,
}

impl Directory {
    /// Also frees the claims of the tokens and apps that the rules now keep out.
    pub async fn set_org_rules(&mut self, org: OrgId, rules: &OrgRules) -> Result<(), Fault> {
        let set = sqlx::query(
            "UPDATE orgs SET requires_second_factor = $2, requires_sso = $3, token_days = $4, allowed_apps = $5
             WHERE id = $1",
        );
        let set = set.bind(org.0).bind(rules.requires_second_factor).bind(rules.requires_sso);
        set.bind(rules.token_days).bind(&rules.allowed_apps).execute(self.conn()).await?;
        let close = sqlx::query(
            "SELECT FROM close_sessions(ARRAY(
                 SELECT s.id FROM members m JOIN credentials c USING (person_id)
                 JOIN sessions s ON s.credential_id = c.id
                 WHERE m.org_id = $1 AND s.lease_until > clock() AND unmet_rule(c, $1, m.role) IS NOT NULL),
                 ARRAY[$1::bigint])",
        );
        close.bind(org.0).execute(self.conn()).await?;
        Ok(())
    }

    /// False if there was no doubt to end.
    pub async fn set_in_doubt(&mut self, person: PersonId, in_doubt: bool) -> Result<bool, Fault> {
        let set = sqlx::query(
            "UPDATE members SET doubted_at = CASE WHEN $2 THEN clock() END
             WHERE org_id = (SELECT current_org()) AND person_id = $1 AND ($2 OR doubted_at IS NOT NULL)",
        );
        Ok(set.bind(person.0).bind(in_doubt).execute(self.conn()).await?.rows_affected() > 0)
    }

    /// In the order that they joined, or only `person`.
    pub async fn member_sign_ins(
        &mut self,
        person: Option<PersonId>,
    ) -> Result<Vec<MemberSignIn>, Fault> {
        let all = sqlx::query_as(
            "SELECT p.id, p.name, p.email, m.role, m.created_at AS joined_at,
                    (SELECT m.doubted_at FROM orgs WHERE id = m.org_id AND requires_second_factor) AS doubted_at,
                    has_second_factor(p.id) AS has_second_factor,
                    EXISTS (SELECT FROM org_identities i WHERE (i.org_id, i.person_id) = (m.org_id, p.id)) AS uses_sso,
                    (SELECT max(last_used_at) FROM credentials c WHERE c.person_id = p.id AND c.kind = 'login'
                       AND (c.reach_orgs IS NULL OR m.org_id = ANY (c.reach_orgs))) AS last_seen_at
             FROM members m JOIN people p ON p.id = m.person_id
             WHERE m.org_id = (SELECT current_org()) AND p.email IS NOT NULL AND p.id = coalesce($1, p.id)
             ORDER BY m.created_at, p.id",
        );
        Ok(all.bind(person.map(|id| id.0)).fetch_all(self.conn()).await?)
    }
}
