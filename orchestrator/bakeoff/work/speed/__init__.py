"""Timing a model with probes, which every run does first."""
