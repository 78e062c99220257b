"""Suites, checks and the LLM judge. No network, database or Docker."""
