"""Deterministic checks: what they are, and how they read an answer."""
