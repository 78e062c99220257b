CSV = "Question;Answer\r\nWhat is 2+2?;4\r\nWhy is the sky blue?;\r\n".encode("utf-16")


def upload(server, path, filename, content, **fields):
    return server.http.post(path, files={"file": (filename, content)}, data=fields)


def listed(server):
    return {
        suite["name"]: (suite["cases"], suite["checked"]) for suite in server.get("/api/suites")
    }


def test_a_spreadsheet_is_previewed_saved_read_and_deleted(api):
    preview = upload(api, "/api/suites/preview", "Help desk.csv", CSV).json()
    assert "4" in preview["grading"][0] and "judge" in preview["grading"][1]
    assert "Help desk" not in listed(api)

    assert upload(api, "/api/suites", "Help desk.csv", CSV).json() == preview
    assert listed(api)["Help desk"] == (2, 1)
    assert api.get("/api/suites/Help desk") == preview
    assert api.http.delete("/api/suites/Help desk").status_code == 204
    assert api.http.get("/api/suites/Help desk").status_code == 404


def test_a_template_makes_the_prompts(api):
    fields = {"template": "Translate:\r\n{{text}}", "name": "a/b"}
    suite = upload(api, "/api/suites/preview", "t.csv", b"text\nHund\n", **fields).json()["suite"]
    assert (suite["name"], suite["cases"][0]["prompt"]) == ("a b", "Translate:\nHund")


def test_no_suite_is_overwritten_unasked_and_no_built_in_one_at_all(api):
    def save(content, **fields):
        return upload(api, "/api/suites", "kept.txt", content, **fields).status_code

    assert [save(b"One?"), save(b"One?"), save(b"Two?\nThree?")] == [201, 201, 409]
    assert listed(api)["kept"] == (1, 0)
    assert save(b"Two?\nThree?", replace="true") == 201
    assert save(b"One?", name="quick", replace="true") == 409
    assert api.http.delete("/api/suites/quick").status_code == 404
    assert listed(api)["quick"] == (20, 14)


def test_a_file_that_cannot_be_read_is_named_with_the_cause(api):
    response = upload(api, "/api/suites", "notes.docx", b"PK")
    assert response.status_code == 400
    assert "notes.docx" in response.json()["detail"] and ".csv" in response.json()["detail"]


def test_columns_are_listed_and_chosen_for_an_upload(api):
    sheet = b"Ref,Scan,Vendor,Total\nR1,Acme 5,Acme,5\n"
    names = upload(api, "/api/suites/columns", "s.csv", sheet).json()
    assert names == ["Ref", "Scan", "Vendor", "Total"]
    chosen = {"prompt_column": "Scan", "id_column": "Ref"}
    for key, expected in [
        ({"expected_column": "Total"}, 5),
        ({"fields": "Vendor,Total"}, {"Vendor": "Acme", "Total": 5}),
    ]:
        preview = upload(api, "/api/suites/preview", "s.csv", sheet, **chosen, **key).json()
        assert [(c["id"], c["expected"]) for c in preview["suite"]["cases"]] == [("R1", expected)]


def test_a_category_is_read_by_name_and_its_name_cannot_be_taken(api):
    assert len(api.get("/api/suites/quick:math")["suite"]["cases"]) == 2
    assert upload(api, "/api/suites", "a.txt", b"Hi", name="quick:math").status_code == 409
    upload(api, "/api/suites", "two.csv", b"prompt,category\nHi,a\nBye,b")
    assert [case["prompt"] for case in api.get("/api/suites/two:b")["suite"]["cases"]] == ["Bye"]


def test_a_case_with_a_rubric_is_listed_as_needing_the_judge(api):
    sheet = b"prompt,expected,rubric\nWhat is 2+2?,4,\nWhat is 3+3?,6,Is polite.\n"
    upload(api, "/api/suites", "Manners.csv", sheet)
    assert listed(api)["Manners"] == (2, 1)
    api.http.delete("/api/suites/Manners")
