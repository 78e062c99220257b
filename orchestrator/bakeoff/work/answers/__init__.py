"""Answering a suite."""
