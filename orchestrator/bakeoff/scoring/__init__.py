"""Grades, statistics, the Score and the pick. No I/O."""
