"""`sql`: a query, by its result on SQLite."""

import re
from typing import Literal

from pydantic import Field

from bakeoff_judge.checks.base import BaseCheck, Reply, Text, quote, shorten
from bakeoff_judge.checks.limits import MAX_PROMPT_CHARS, SQL_SECONDS, CannotGrade
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.queries import script_in, statements, tokens, verb
from bakeoff_judge.checks.running.worker import Worker

_DATABASE = Worker("bakeoff_judge.checks.running.database", "running the query")
_OTHER_DIALECTS = lazy(r"\b(?:ilike|interval|extract\s*\(|top\s+\d|fetch\s+first)|::\w", re.I)
_CHOOSES_ROWS = {"where", "limit", "join", "group", "having", "union", "except", "intersect"}


class SqlCheck(BaseCheck):
    """The reply's SQL gives the rows that `value` gives, or changes the tables as it does."""

    type: Literal["sql"] = "sql"
    value: Text = Field(description="A query that is right.")
    setup: str = Field(
        "", max_length=MAX_PROMPT_CHARS, description="SQL that makes the tables and their rows."
    )

    @property
    def demand(self) -> str:
        return f"SQL with the result of {shorten(' '.join(self.value.split()), 160)}"

    def problem(self, reply: Reply) -> str | None:
        key = statements(self.value)
        given = statements(script_in(reply.text) or "")
        # The tables and rows that a reply makes up to show its query at work are not its answer.
        shown = {"create", "insert"} - set(map(verb, key))
        if not (given := [each for each in given if verb(each) not in shown]):
            return f"no such query in {quote(reply.text.strip())}"
        script = ";\n".join(given)
        outcome, words = _DATABASE.call(self.setup, self.value, script, cpu_seconds=4 * SQL_SECONDS)
        if outcome == "case" and not self.setup.strip():
            return _by_text(";".join(key), script)
        if outcome == "case":
            raise CannotGrade(f"{words}; mend the case")
        is_foreign = "no such function" in words or _OTHER_DIALECTS.search(script)
        if outcome == "error" and is_foreign and "sqlite" not in reply.question.lower():
            raise CannotGrade(f"SQLite gives {words}; say in the prompt that it is for SQLite")
        return None if outcome == "same" else f"{words}, from {quote(' '.join(script.split()))}"


def _by_text(key: str, script: str) -> str | None:
    """With no tables, a query is known to be right or wrong only where that is plain to see."""
    wanted, found = ([token.word for token in tokens(each)] for each in (key, script))
    if wanted == found:
        return None
    if bool(_CHOOSES_ROWS & set(wanted)) != bool(_CHOOSES_ROWS & set(found)):
        return f"other rows, from {quote(' '.join(script.split()))}"
    raise CannotGrade("the case has no tables to run the query on; give its check a `setup`")
