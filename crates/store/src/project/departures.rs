//! The items of people who have lost a project, or gained it.

use lists::{
    Assignee, ItemId, Person, PersonId,
    rules::{Arrival, Departure},
};

use super::ProjectTx;
use crate::Fault;

impl ProjectTx {
    /// None if nobody has come. Like [`Self::take_departure`], it forgets who has.
    pub async fn take_arrival(&mut self) -> Result<Option<Arrival>, Fault> {
        let take = self.query(
            "UPDATE heads h SET arrived = NULL FROM heads old
             WHERE h.org_id = $1 AND h.project_id = $2 AND h.arrived IS NOT NULL
               AND old.org_id = $1 AND old.project_id = $2
             RETURNING old.arrived",
        );
        let taken: Option<(Vec<i64>,)> = take.fetch_optional(self.conn()).await?;
        let Some((arrived,)) = taken else { return Ok(None) };
        let named = self.query(
            "SELECT id, fields ->> 'for' FROM items
             WHERE org_id = $1 AND project_id = $2 AND assigned AND fields ? 'for' ORDER BY serial",
        );
        let named = named.fetch_all(self.conn()).await?.into_iter();
        let items = named.map(|(id, name)| (ItemId(id), name)).collect();
        Ok(Some(Arrival { people: arrived.into_iter().map(PersonId).collect(), items }))
    }

    /// None if nobody has left anything behind. Also forgets who has left, so the caller must hold
    /// the project's lock and hand the items on.
    pub async fn take_departure(&mut self) -> Result<Option<Departure>, Fault> {
        let take = self.query(
            "UPDATE heads h SET departed = NULL FROM heads old
             WHERE h.org_id = $1 AND h.project_id = $2 AND h.departed IS NOT NULL
               AND old.org_id = $1 AND old.project_id = $2
             RETURNING old.departed",
        );
        let taken: Option<(Vec<i64>,)> = take.fetch_optional(self.conn()).await?;
        let Some((departed,)) = taken else { return Ok(None) };

        let members: Vec<_> = self.members().await?.iter().map(|member| member.id).collect();
        let departed = departed.into_iter().map(PersonId).filter(|id| !members.contains(id));
        let assignees: Vec<_> = departed.map(|id| Assignee::Person(id).code()).collect();
        let left = self.query(
            "SELECT id FROM items
             WHERE org_id = $1 AND project_id = $2 AND assignee = ANY ($3) AND (assigned OR fields ? 'for')
             ORDER BY serial",
        );
        let left: Vec<(i32,)> = left.bind(assignees).fetch_all(self.conn()).await?;
        if left.is_empty() {
            return Ok(None);
        }
        let owner = sqlx::query_as(
            "SELECT p.id, p.name FROM members m JOIN people p ON p.id = m.person_id
             WHERE m.org_id = $1 AND m.role = 'owner' ORDER BY m.created_at, p.id LIMIT 1",
        );
        let (id, name) = owner.bind(self.org().0).fetch_one(self.conn()).await?;
        let items = left.into_iter().map(|(id,)| ItemId(id)).collect();
        let named = sqlx::query_as(
            "SELECT s.person_id, p.id, p.name FROM successors s JOIN people p ON p.id = s.successor_id
             WHERE s.org_id = $1
               AND NOT EXISTS (SELECT FROM members m WHERE (m.org_id, m.person_id) = (s.org_id, s.person_id))",
        );
        let named = named.bind(self.org().0).fetch_all(self.conn()).await?.into_iter();
        let successors = named
            .map(|(gone, id, name)| (PersonId(gone), Person { id: PersonId(id), name }))
            .filter(|(_, successor)| members.contains(&successor.id))
            .collect();
        Ok(Some(Departure { items, members, successors, heir: Person { id: PersonId(id), name } }))
    }
}
