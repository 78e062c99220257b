"""Every use case, once. The command line, the server, MCP and the Python API call these."""
