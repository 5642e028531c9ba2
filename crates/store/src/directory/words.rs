//! Small sets of values that are stored, and shown, as one word.

macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant),+
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(format!("{word:?} is not one of: {}", [$($word),+].join(", "))),
                }
            }
        }

        impl sqlx::Type<sqlx::Postgres> for $name {
            fn type_info() -> sqlx::postgres::PgTypeInfo {
                <&str as sqlx::Type<sqlx::Postgres>>::type_info()
            }
        }

        impl<'r> sqlx::Decode<'r, sqlx::Postgres> for $name {
            fn decode(value: sqlx::postgres::PgValueRef<'r>) -> Result<Self, sqlx::error::BoxDynError> {
                Ok(value.as_str()?.parse::<Self>()?)
            }
        }
    };
}
pub(crate) use words;

words!(
    /// Each role may do all that the ones before it may.
    OrgRole { Member = "member", Admin = "admin", Owner = "owner" }
);

words!(ProjectRole { Viewer = "viewer", Editor = "editor" });

words!(
    /// Each scope includes the ones before it.
    Scope { Read = "read", Write = "write", Admin = "admin" }
);

words!(CredentialKind {
    /// A browser's cookie: the only kind that is a person.
    Login = "login",
    Token = "token",
    /// An app connected by OAuth.
    Grant = "grant",
    /// A channel for notices, whose buttons act.
    Channel = "channel",
    /// What a runner gives the agent of one run.
    Run = "run",
});

words!(NoticeKind {
    /// A question or request for the person.
    Ask = "ask",
    /// Their agent's work came to review with a failed check.
    FailedCheck = "failed_check",
    /// Their agent's work was lost in git, or dropped without a tick.
    LostWork = "lost_work",
    Message = "message",
    /// It is the due day of something of theirs.
    Due = "due",
    /// A run of theirs has failed, or waits for their approval.
    Run = "run",
});

impl NoticeKind {
    pub const ALL: [Self; 6] =
        [Self::Ask, Self::FailedCheck, Self::LostWork, Self::Message, Self::Due, Self::Run];
}

impl CredentialKind {
    /// What the APIs call it.
    pub fn word(self) -> &'static str {
        if self == Self::Grant { "connection" } else { self.as_str() }
    }
}

words!(
    /// What a one-time link does.
    Purpose { Verify = "verify", Reset = "reset", SignIn = "sign_in", SignUp = "sign_up", FirstAccount = "first_account",
        /// No link, but a cookie: its holder has given the first of two factors.
        SecondStep = "second_step",
        NewAddress = "new_address" }
);

words!(
    /// A rule of an org that a credential can fail.
    Rule {
        Sso = "sso",
        SecondFactor = "second_factor",
        Provider = "provider",
        Doubt = "doubt",
        TokenAge = "token_age",
        App = "app"
    }
);
