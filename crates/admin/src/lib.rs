//! The GraphQL admin door.
