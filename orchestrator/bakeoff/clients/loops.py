"""Telling that a reply will say the same thing until its token cap."""

import re
import zlib

LEAST_ROUNDS = 4
# A passage with few different chunks may be a row of a table, which takes longer to give up on.
LEAST_CHUNKS, LEAST_PLAIN_CHUNKS, PLAIN_VARIETY = 100, 200, 8
_LONGEST_ROUND = 200
# A call that arrives whole is one chunk, however long it took to write.
LEAST_EQUAL_CALLS = 12
# Compressed, prose takes about 0.4 bytes for each byte, rows of figures 0.15 and a loop 0.03.
LEAST_NEW = 0.08
_LAST_BYTES, _BYTES_BEFORE = 800, 2400
# Chinese and Japanese leave no space between words.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def is_looping(chunks: list[str], prompt_words: frozenset[str] = frozenset()) -> bool:
    """Whether they end in one passage, repeated exactly, many times and at length.

    A passage made of the prompt's own words is no loop, as the prompt may ask for copies of it.
    """
    for period in range(1, min(len(chunks) // LEAST_ROUNDS, _LONGEST_ROUND) + 1):
        if chunks[-1] == chunks[-1 - period] and _repeats(chunks, period, LEAST_CHUNKS):
            varied = len(set(chunks[-period:])) > PLAIN_VARIETY
            if varied or _repeats(chunks, period, LEAST_PLAIN_CHUNKS):
                # The first and last word may be halves.
                words = words_of("".join(chunks[-3 * period :]))[1:-1]
                return not prompt_words.issuperset(words)
    return False


def makes_progress(text: str) -> bool:
    """Whether its end still says something new, which no loop does, exact or not."""
    end = text[-_LAST_BYTES - _BYTES_BEFORE :].encode(errors="replace")[
        -_LAST_BYTES - _BYTES_BEFORE :
    ]
    last = min(_LAST_BYTES, len(end) // 2)
    new = len(zlib.compress(end)) - len(zlib.compress(end[: len(end) - last]))
    return new >= LEAST_NEW * last


def _repeats(chunks: list[str], period: int, least: int) -> bool:
    span = max(period * LEAST_ROUNDS, least)
    return span <= len(chunks) and chunks[-span:-period] == chunks[period - span :]
