"""One router for each kind of thing that the API serves."""
