//! Turns shell commands into checks, and their runs into a verdict.
