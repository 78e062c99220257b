"""Where a server runs: in a container, as a process, or at somebody else's endpoint."""
