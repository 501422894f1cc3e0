"""`cortex mcp`: the daemon's methods as MCP tools, over stdio."""
