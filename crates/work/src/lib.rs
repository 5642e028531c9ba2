//! The operations on a project: load, decide, write, log.
