"""One file for each type of check: its fields, its demand in words, and how it grades."""
