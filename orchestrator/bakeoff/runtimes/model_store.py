"""The folder in which Ollama keeps models, and whose it is."""

import os
import sys
from pathlib import Path

from bakeoff.records.errors import BakeoffError
from bakeoff.records.settings import Settings

_SERVICE_STORE = Path("/usr/share/ollama/.ollama/models")


def find_store(settings: Settings) -> Path:
    if settings.ollama_models:
        return settings.ollama_models.expanduser().absolute()
    own = Path.home() / ".ollama" / "models"
    return next((store for store in (own, _SERVICE_STORE) if manifest_paths(store)), own)


def manifest_paths(store: Path) -> list[Path]:
    """One for each model, at manifests/HOST/NAMESPACE/MODEL/TAG."""
    try:
        return sorted(store.glob("manifests/*/*/*/*"))
    except OSError:
        return []


def ensure_store(store: Path) -> None:
    """A server that may not write cannot make its own folders."""
    try:
        for folder in (store / "blobs", store / "manifests"):
            for path in reversed([folder, *folder.parents]):
                if not path.exists():
                    path.mkdir(exist_ok=True)
                    _give(path, like=path.parent)
    except OSError as error:
        raise BakeoffError(
            f"The model store {store} cannot be opened ({error.strerror}); "
            "set OLLAMA_MODELS to a folder of your own."
        ) from None


def nearest_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if os.access(folder, os.F_OK))


def can_write(store: Path) -> bool:
    return os.access(nearest_folder(store / "blobs"), os.W_OK)


def hand_back(store: Path) -> None:
    """What root wrote into somebody else's store becomes theirs."""
    for folder in (store / "blobs", store / "manifests"):
        for path in folder.rglob("*"):
            _give(path, like=folder)


def _give(path: Path, like: Path) -> None:
    if sys.platform != "win32" and os.geteuid() == 0:
        owner = like.stat()
        if owner.st_uid != 0 and path.lstat().st_uid == 0:
            os.lchown(path, owner.st_uid, owner.st_gid)
