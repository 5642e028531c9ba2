//! The local program: hooks, git, evidence and the MCP bridge.
