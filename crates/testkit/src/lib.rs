//! A real server, database and clients for tests.
