//! The MCP door: transport and session identity.
