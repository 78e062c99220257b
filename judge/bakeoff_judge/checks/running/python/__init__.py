"""Runs the code in a reply against tests, in the Monty sandbox."""
