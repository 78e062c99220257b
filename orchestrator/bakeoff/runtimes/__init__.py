"""Where a model lives: a container, a private process or a server that is already running."""
