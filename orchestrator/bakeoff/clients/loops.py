"""Telling that a reply will say the same thing until its token cap."""

LEAST_ROUNDS = 4
# A passage with few different chunks may be a row of a table, which takes longer to give up on.
LEAST_CHUNKS, LEAST_PLAIN_CHUNKS, PLAIN_VARIETY = 100, 200, 8
_LONGEST_ROUND = 200


def is_looping(chunks: list[str]) -> bool:
    """Whether they end in one passage, repeated exactly, many times and at length."""
    for period in range(1, min(len(chunks) // LEAST_ROUNDS, _LONGEST_ROUND) + 1):
        if chunks[-1] == chunks[-1 - period] and _repeats(chunks, period, LEAST_CHUNKS):
            varied = len(set(chunks[-period:])) > PLAIN_VARIETY
            if varied or _repeats(chunks, period, LEAST_PLAIN_CHUNKS):
                return True
    return False


def _repeats(chunks: list[str], period: int, least: int) -> bool:
    span = max(period * LEAST_ROUNDS, least)
    return span <= len(chunks) and chunks[-span:-period] == chunks[period - span :]
