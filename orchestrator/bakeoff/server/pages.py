"""The built dashboard. An address that is no file is one of its views, so gets index.html."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

FOLDER = Path(__file__).with_name("dashboard")
# Stated, because Windows lets any program change them in the registry.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class Dashboard(StaticFiles):
    def __init__(self, folder: Path = FOLDER) -> None:
        super().__init__(directory=folder, check_dir=False)
        self._index = folder / "index.html"

    async def check_config(self) -> None:
        """The API works without a dashboard, so a missing one is no reason to fail here."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        section = scope["path"].split("/")[1:2]
        if section == ["api"]:
            raise HTTPException(404)
        if not self._index.exists():
            raise HTTPException(
                404, "The dashboard is not built; run `npm ci && npm run build` in frontend/."
            )
        try:
            response = await super().get_response(path, scope)
        except HTTPException as error:
            if error.status_code != 404 or section == ["assets"]:
                raise
            response = await super().get_response(path := "index.html", scope)
        if media_type := _MEDIA_TYPES.get(Path(path).suffix):
            response.headers["Content-Type"] = f"{media_type}; charset=utf-8"
        # An asset's name holds a hash of its content.
        lasting = "public, max-age=31536000, immutable"
        response.headers["Cache-Control"] = lasting if section == ["assets"] else "no-cache"
        return response
