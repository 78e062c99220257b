import httpx
import pytest
from starlette.exceptions import HTTPException

from bakeoff.server.pages import Dashboard


async def get(folder, path):
    transport = httpx.ASGITransport(Dashboard(folder))
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as http:
        return await http.get(path)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "built" / "assets").mkdir(parents=True)
    (tmp_path / "built" / "index.html").write_text("index")
    (tmp_path / "built" / "assets" / "app-1a2b.js").write_text("script")
    (tmp_path / "beside.txt").write_text("not for the web")
    return tmp_path / "built"


@pytest.mark.parametrize("path", ["/", "/runs/a.b/answers", "/%2e%2e/beside.txt", "/%00"])
async def test_any_view_gets_the_index_which_is_never_stale(folder, path):
    response = await get(folder, path)
    assert (response.text, response.headers["cache-control"]) == ("index", "no-cache")


async def test_assets_are_cached_for_good_and_a_missing_one_is_not_the_index(folder):
    response = await get(folder, "/assets/app-1a2b.js")
    assert "immutable" in response.headers["cache-control"]
    assert response.headers["content-type"].startswith("text/javascript")
    with pytest.raises(HTTPException, match="404"):
        await get(folder, "/assets/old.js")


async def test_a_dashboard_that_was_not_built_says_how_to_build_it(tmp_path):
    with pytest.raises(HTTPException, match="npm run build"):
        await get(tmp_path / "absent", "/")


def test_large_replies_are_compressed(api):
    assert api.http.get("/openapi.json").headers["content-encoding"] == "gzip"
