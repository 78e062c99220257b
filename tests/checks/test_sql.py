import pytest

from bakeoff_judge.checks.grading import grade_answer
from bakeoff_judge.suite import Case

SETUP = """
PRAGMA foreign_keys = OFF;
CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, team TEXT, pay REAL);
INSERT INTO staff VALUES (1, 'Ada', 'ops', 0.1), (2, 'Bo', 'ops', 0.2), (3, 'Cy', 'web', 0.7),
    (4, 'Di', 'web', 0.7), (5, 'Ed; Jr', 'law', 0.3);
"""
OPS = "SELECT name FROM staff WHERE team = 'ops'"
BY_PAY = "SELECT name FROM staff ORDER BY pay DESC"
COUNTING = "WITH RECURSIVE n(i) AS (SELECT id FROM staff UNION ALL SELECT i + 1 FROM n)"


def grade(key, answer, setup=SETUP, prompt="Write it for SQLite."):
    check = {"type": "sql", "value": key, "setup": setup}
    return grade_answer(Case(prompt=prompt, checks=[check]), answer)


@pytest.mark.parametrize(
    ("key", "answer"),
    [
        (OPS, "select s.name as who from staff s where s.id < 3 order by 1 desc;"),
        (OPS, f"To select them, use:\n```sql\n{OPS};\n```\nThe part\n```sql\nWHERE\n```\nfilters."),
        (OPS, f"Use `{OPS}` to select them."),
        (OPS, f"Here is how to select them: {OPS}\n\nThis query lists them."),
        (OPS, f"```\nCREATE TABLE staff (a);\nINSERT INTO staff VALUES (1);\n-- it's\n{OPS}\n```"),
        ("SELECT name, pay FROM staff", "SELECT pay, name FROM staff"),
        ("SELECT id FROM staff WHERE id = 5", "SELECT id FROM staff WHERE name = 'Ed; Jr'"),
        ("SELECT pay FROM staff WHERE id = 5", "SELECT SUM(pay) FROM staff WHERE team = 'ops'"),
        (BY_PAY, f"{BY_PAY}, name DESC"),
        (f"{BY_PAY} LIMIT 1;", f"{BY_PAY}, name DESC LIMIT 1"),
        (f"SELECT name FROM ({BY_PAY})", "SELECT name FROM staff"),
        ("DELETE FROM staff WHERE team = 'ops'", "DELETE FROM staff WHERE id IN (1, 2);"),
    ],
)
def test_any_query_with_the_same_result_passes(key, answer):
    result = grade(key, answer)
    assert result.passed, result.reason


@pytest.mark.parametrize(
    ("key", "answer", "found"),
    [
        (OPS, "SELECT name FROM staff", "5 rows, not 2"),
        (OPS, OPS.replace("ops", "web"), "the row ('Cy',) and no row ('Ada',)"),
        (OPS, OPS.replace("name", "*"), "4 columns, not 1"),
        (OPS, OPS.replace("staff", "people"), "no such table"),
        (OPS, "SELECT 'Ada' UNION SELECT 'Bo'", "reads no table"),
        (OPS, "Ada and Bo.", "no such query"),
        (OPS, "SELECT year(name) FROM staff", "no such function"),
        ("SELECT team FROM staff", "SELECT DISTINCT team FROM staff", "3 rows"),
        (BY_PAY, "SELECT name FROM staff ORDER BY pay", "another order"),
        ("UPDATE staff SET pay = 1 WHERE id = 1", "UPDATE staff SET pay = 1", "the row"),
        (OPS, f"{COUNTING} SELECT i FROM n", "over 100,000 rows"),
        (OPS, f"{COUNTING} SELECT zeroblob(9000000) FROM n", "a result of over"),
        (OPS, f"{COUNTING} SELECT randomblob(900000) FROM n ORDER BY 1", "128 MB of memory"),
        (OPS, f"{COUNTING} SELECT max(i) FROM n", "no result after 4 s"),
    ],
)
def test_another_result_fails_and_is_named(key, answer, found):
    result = grade(key, answer)
    assert result.passed is False
    assert found in result.reason


def test_neither_an_answer_nor_a_setup_reaches_a_file(tmp_path):
    for sql in ("ATTACH '{}' AS f; CREATE TABLE f.t (a)", "VACUUM INTO '{}'"):
        statement = sql.format(tmp_path / "made.db")
        assert grade(OPS, f"```sql\n{statement}; {OPS}\n```").passed is False
        assert grade(OPS, OPS, f"{SETUP} {statement}").passed is None
    assert "not authorized" in grade(OPS, "SELECT load_extension('x') FROM staff").reason
    assert not list(tmp_path.iterdir())


def test_an_answer_leaves_the_tables_as_they_were_for_the_next():
    assert not grade(OPS, "DELETE FROM staff").passed
    assert not grade(OPS, "SELECT name FROM staff WHERE 0").passed


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ((OPS, OPS, "CREATE TABEL"), "the setup fails"),
        (("SELECT nobody FROM staff", OPS), "the expected query fails"),
        ((f"{COUNTING} SELECT i FROM n", OPS), "over 100,000 rows"),
        ((OPS, "SELECT year(name) FROM staff", SETUP, "Write SQL."), "say in the prompt"),
        ((OPS, OPS.replace("=", "LIKE"), ""), "give its check a `setup`"),
    ],
)
def test_a_fault_of_the_case_is_ungraded(arguments, why):
    result = grade(*arguments)
    assert result.passed is None
    assert why in result.reason


def test_a_query_as_the_key_is_no_label_and_a_phrase_is_no_query():
    case = Case(prompt="List them.", expected="SELECT * FROM staff")
    assert grade_answer(case, "```sql\nselect *\nfrom staff;\n```").passed
    assert grade_answer(case, "SELECT * FROM staff LIMIT 1").passed is False
    assert Case(prompt="How?", expected="Select Print from File").checks[0].type == "choice"
