//! An org's domains, each proved by a TXT record.

use accounts::{Error, Fault, OrgRole, Refusal, manage::OrgAccess, names, throttle::Throttle};
use hickory_resolver::{
    Resolver,
    config::{NameServerConfig, ResolverConfig},
    net::{NetError, runtime::TokioRuntimeProvider},
    proto::rr::RData,
};
use lists::{OrgId, Time};
use store::{directory::Author, manage::OrgDomain};

use super::keep_required;
use crate::SignIn;

const MOST_DOMAINS: usize = 50;

#[derive(Clone, Debug)]
pub struct Domain {
    pub name: String,
    pub proved_at: Option<Time>,
    /// The name and the value of the TXT record that proves it.
    pub record_name: String,
    pub record_value: String,
}

impl SignIn {
    /// It counts for nothing until it is proved.
    pub async fn add_domain(&self, access: &OrgAccess, name: &str) -> Result<Domain, Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Owner).await?;
        let (org, name) = (access.org().id, names::domain(name)?);
        if directory.insert_domain(&name).await? {
            directory.audit(org, &access.caller().author().did("domain.add", &name)).await?;
        }
        let all = directory.org_domains().await?;
        if all.len() > MOST_DOMAINS {
            return Err(Refusal::LimitReached(format!(
                "An organisation can have {MOST_DOMAINS} domains. Remove one first."
            ))
            .into());
        }
        self.db.commit(directory).await?;
        Ok(self.domain(org, pick(all, &name)?))
    }

    /// Looks for its record. A domain is one org's, and passes to another only once the first one's
    /// record is gone.
    pub async fn prove_domain(&self, access: &OrgAccess, name: &str) -> Result<Domain, Error> {
        let (org, all) =
            (access.org().id, self.db.view(access, OrgRole::Owner).await?.org_domains().await?);
        let domain = self.domain(org, pick(all, &names::domain(name)?)?);
        let Domain { name, record_name, record_value, .. } = &domain;
        self.accounts.attempt(&Throttle::LOOKUPS_BY_ORG, &org.to_string()).await?;
        let records = self.txt_records(record_name).await.map_err(|error| {
            Refusal::Invalid(format!(
                "DNS did not answer for {record_name}: {error}. Try again in a moment."
            ))
        })?;
        if !records.contains(record_value) {
            return Err(Refusal::Invalid(format!(
                "{record_name} has no TXT record with the value {record_value}. Add it, and try again once DNS has caught up."
            )).into());
        }
        if let Some((holder, _)) =
            self.db.domain_holder(name).await?.filter(|(holder, _)| *holder != org)
        {
            if records.contains(&self.record_value(holder, name)) {
                return Err(Refusal::Taken(format!("Another organisation has proved {name}. Take its record out of {record_name}, and try again.")).into());
            }
            self.take_domain_from(holder, name).await?;
        }

        let (mut directory, access) = self.db.alter(access, OrgRole::Owner).await?;
        if directory.set_domain_proved(name, true).await? {
            directory.audit(org, &access.caller().author().did("domain.prove", name)).await?;
        }
        let proved = pick(directory.org_domains().await?, name)?;
        self.db.commit(directory).await?;
        Ok(self.domain(org, proved))
    }

    pub async fn remove_domain(&self, access: &OrgAccess, name: &str) -> Result<(), Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Owner).await?;
        let domain = pick(directory.org_domains().await?, &names::domain(name)?)?;
        directory.delete_domain(&domain.name).await?;
        if domain.proved_at.is_some()
            && directory.org_domains().await?.iter().all(|it| it.proved_at.is_none())
        {
            keep_required(&access, "a domain")?;
        }
        directory
            .audit(access.org().id, &access.caller().author().did("domain.remove", domain.name))
            .await?;
        Ok(self.db.commit(directory).await?)
    }

    pub(super) fn domain(&self, org: OrgId, OrgDomain { name, proved_at }: OrgDomain) -> Domain {
        Domain {
            record_name: format!("_crewlist.{name}"),
            record_value: self.record_value(org, &name),
            name,
            proved_at,
        }
    }

    fn record_value(&self, org: OrgId, domain: &str) -> String {
        let mark =
            self.accounts.secret_key().derive("domain", format!("{org} {domain}").as_bytes());
        format!("crewlist-domain={}", hex::encode(&mark[..16]))
    }

    async fn take_domain_from(&self, holder: OrgId, name: &str) -> Result<(), Fault> {
        let mut directory = self.db.directory(None).await?;
        directory.lock_org(holder).await?;
        if directory.set_domain_proved(name, false).await? {
            directory.audit(holder, &Author::system().did("domain.lose", name)).await?;
        }
        self.db.commit(directory).await
    }

    /// With a resolver of its own, so that no cache of ours hides a record that was just added.
    async fn txt_records(&self, name: &str) -> Result<Vec<String>, NetError> {
        let builder = match self.options.dns_server {
            None => Resolver::builder_tokio()?,
            Some(address) => {
                let mut server = NameServerConfig::udp_and_tcp(address.ip());
                server.connections.iter_mut().for_each(|it| it.port = address.port());
                Resolver::builder_with_config(
                    ResolverConfig::from_name_servers(vec![server]),
                    TokioRuntimeProvider::default(),
                )
            }
        };
        let found = match builder.build()?.txt_lookup(format!("{name}.")).await {
            Err(error) if error.is_no_records_found() => return Ok(Vec::new()),
            found => found?,
        };
        let text = |data: &RData| match data {
            RData::TXT(text) => Some(text.to_string().trim_matches(['"', ' ']).to_owned()),
            _ => None,
        };
        Ok(found.answers().iter().filter_map(|record| text(&record.data)).collect())
    }
}

fn pick(all: Vec<OrgDomain>, name: &str) -> Result<OrgDomain, Refusal> {
    all.into_iter()
        .find(|domain| domain.name == name)
        .ok_or_else(|| Refusal::not_found("domain", name))
}
