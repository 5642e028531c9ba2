//! People, organisations and credentials, and who may do what.
