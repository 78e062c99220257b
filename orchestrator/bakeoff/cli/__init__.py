"""The `bakeoff` command. Commands import what they need when run, to start quickly."""
