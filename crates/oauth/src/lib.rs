//! The OAuth 2.1 authorisation server.
