"""A team's own sheet through each command that reads one."""

SHEET = (
    "Ref,Asked,Right,category,Owner\nR1,What is 1 + 1?,2,sums,Ana\nR2,Say a colour.,red,words,Bo"
)
FLAGS = ("--prompt-column", "Asked", "--expected-column", "Right", "--id-column", "Ref")


def test_named_columns_and_a_category_reach_show_grade_and_run(cli, scripted, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text(SHEET)
    (answers := tmp_path / "answers.csv").write_text("Ref,answer\nR1,2\nR2,blue")
    shown = cli("suite", "show", sheet, "--prompt-column", "Asked", "--fields", "Right,Owner")
    assert '- "Right"\n  - "Owner"' in shown.stdout
    graded = cli.json("grade", sheet, answers, *FLAGS)
    assert [(row["id"], row["passed"]) for row in graded] == [("R1", True), ("R2", False)]
    run = ("run", "good", "--endpoint", scripted.url, "--no-judge")
    report = cli.json(*run, "--suite", f"{sheet}:sums", *FLAGS)
    assert (report["suite"]["name"], report["suite"]["cases"]) == ("sheet:sums", 1)
