"""Checks, which grade an answer without a model.

To add one, write its file in `kinds/` and name it in `spec.py`.
"""
