"""SQLite, and the locks beside it."""
