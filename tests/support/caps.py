"""Caps on a process's memory and time. Past either it is killed, so its test fails."""

import sys

import pytest

needs_caps = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")


def cap(pid=0, megabytes=500, seconds=10):
    """Time is in CPU seconds, so that a busy machine cannot fail a test. Children inherit both."""
    import resource

    resource.prlimit(pid, resource.RLIMIT_DATA, (megabytes * 10**6,) * 2)
    resource.prlimit(pid, resource.RLIMIT_CPU, (seconds,) * 2)
