import copy
import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.archives import archive
from bakeoff.archives.archive import read_archive, write_archive
from bakeoff.records.errors import InputError
from bakeoff.records.events import Text
from bakeoff.scoring.hashes import run_hash
from tests.support.runs import make_run

SCHEMA = Path(__file__).parents[2] / "docs" / "run.schema.json"
EVENTS = make_run(2, 4, texts=["日本語 \u2028 😀"])
FILE = write_archive(EVENTS)


def places(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


def sealed(document):
    """As another release would have written it."""
    head = {key: value for key, value in document.items() if key not in ("events", "checksum")}
    checksum = archive._checksum(head, map(json.dumps, document["events"]))
    return json.dumps(document | {"checksum": checksum}).encode()


def test_a_run_comes_back_whole_but_for_its_live_events():
    live = Text(entrant="gemma3:4b", request="1", text="so far")
    events = read_archive(write_archive([*EVENTS, live]))
    assert events == EVENTS
    assert run_hash(events) == json.loads(FILE)["hash"]


def test_the_published_schema_is_current_and_fits_an_export():
    published = SCHEMA.read_text()
    assert published == archive.schema(), "run: python scripts/write_schema.py"
    jsonschema.Draft202012Validator(json.loads(published)).validate(json.loads(FILE))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_saving_it_again_with_another_tool_is_no_edit(encoding):
    def as_javascript(number):
        return int(float(number)) if float(number).is_integer() else float(number)

    text = json.dumps(json.loads(FILE, parse_float=as_javascript), indent="\t", sort_keys=True)
    assert read_archive(text.replace("\n", "\r\n").encode(encoding)) == EVENTS


@given(st.sampled_from(list(places(json.loads(FILE)))), st.booleans())
def test_an_edit_anywhere_is_refused(path, remove):
    document = parent = json.loads(FILE)
    for key in path[:-1]:
        parent = parent[key]
    old = parent[path[-1]]
    parent[path[-1]] = old + 1 if isinstance(old, int | float) else "edited"
    if remove:
        del parent[path[-1]]
    with pytest.raises(InputError):
        read_archive(json.dumps(document).encode())


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (FILE[:-200], "cut short"),
        (b"", "not JSON"),
        (b"%PDF-\xff", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "not an exported run"),
        (FILE.replace(b'"format_version": 1', b'"format_version": 2'), "newer format 2"),
    ],
    ids=range(6),
)
def test_what_is_no_export_of_ours_is_named(data, words):
    with pytest.raises(InputError, match=words):
        read_archive(data)


def test_a_file_past_the_limit_is_refused_unread():
    with pytest.raises(InputError, match="256 MB"):
        read_archive(bytes(archive.MAX_ARCHIVE_BYTES + 1))


def test_a_file_from_a_release_with_other_fields_and_formulas_is_accepted():
    document = json.loads(FILE)
    document["report"]["entrants"][0] |= {"score": 1, "new_figure": 2}
    document["events"][1]["machine"]["new_field"] = 1
    del document["events"][0]["plan"]["until_sure"]
    assert read_archive(sealed(document)) == EVENTS


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda events: events.pop(0), "start with"),
        (lambda events: events.clear(), "start with"),
        (lambda events: events.append(copy.deepcopy(events[0])), "one plan"),
        (lambda events: events[3].update(entrant="other"), "not in its plan"),
        (lambda events: events[4].update(entrants=["other"]), "not in its plan"),
        (lambda events: events[3].update(type="new"), "update bakeoff"),
        (lambda events: events[5]["sample"].update(window_ms=1e-320), "no run can give"),
    ],
)
def test_events_that_are_not_one_run_are_refused(spoil, words):
    document = json.loads(FILE)
    spoil(document["events"])
    with pytest.raises(InputError, match=words):
        read_archive(sealed(document))
