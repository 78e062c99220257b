"""Telling that a reply will say the same thing until its token cap."""

LEAST_ROUNDS = 4
LEAST_CHUNKS = 200
_LONGEST_ROUND = 200


def is_looping(chunks: list[str]) -> bool:
    """Whether they end in one passage, repeated exactly, many times and at length."""
    for period in range(1, min(len(chunks) // LEAST_ROUNDS, _LONGEST_ROUND) + 1):
        if chunks[-1] == chunks[-1 - period]:
            span = max(period * LEAST_ROUNDS, LEAST_CHUNKS)
            if span <= len(chunks) and chunks[-span:-period] == chunks[period - span :]:
                return True
    return False
