//! The Crewlist server.
