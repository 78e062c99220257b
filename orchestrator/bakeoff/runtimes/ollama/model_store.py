"""The folder in which Ollama keeps models, and whose it is."""

import os
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

from bakeoff.records.errors import OutsideError
from bakeoff.records.settings import Settings

REGISTRY = "registry.ollama.ai"
# Ollama 0.40 keeps a second list, and copies to the first only what older releases can use.
OLD_LIST, NEW_LIST = "manifests", "manifests-v2"
_SERVICE_STORE = Path("/usr/share/ollama/.ollama/models")


def find_store(settings: Settings) -> Path:
    if settings.ollama_models:
        return settings.ollama_models.expanduser().absolute()
    own = Path.home() / ".ollama" / "models"
    # The app also records the usual place, where nobody moved the store.
    if (moved := _desktop_apps_store()) and moved != own:
        return moved
    return next((store for store in (own, _SERVICE_STORE) if model_manifests(store)), own)


def _desktop_apps_store() -> Path | None:
    """The app tells only its own server. Like the app, pass over a folder that is not there."""
    data = os.environ.get("LOCALAPPDATA") or Path.home() / "Library" / "Application Support"
    address = f"{Path(data, 'Ollama', 'db.sqlite').absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.Error, OSError), closing(sqlite3.connect(address, uri=True)) as app:
        for (folder,) in app.execute("SELECT models FROM settings WHERE models != ''"):
            if Path(folder).is_dir():
                return Path(folder).absolute()
    return None


def model_manifests(store: Path) -> dict[tuple[str, ...], Path]:
    """By host, namespace, model and tag. Where both lists have a model, the old one's entry."""
    found: dict[tuple[str, ...], Path] = {}
    for path in (*manifest_paths(store, NEW_LIST), *manifest_paths(store, OLD_LIST)):
        host, namespace, model, tag = path.parts[-4:]
        # Such an entry only keeps older releases from pruning a rewritten model's files.
        if not (model == "llamacpp" and len(tag) == 64):
            found[REGISTRY if host == "ollama.com" else host, namespace, model, tag] = path
    return found


def manifest_paths(store: Path, listing: str) -> list[Path]:
    try:
        return sorted(store.glob(f"{listing}/*/*/*/*"))
    except OSError:
        return []


def store_folders(store: Path) -> list[str]:
    """The names of those that hold models."""
    return ["blobs", OLD_LIST, *([NEW_LIST] if os.access(store / NEW_LIST, os.F_OK) else [])]


def ensure_store(store: Path) -> None:
    """A server that may not write cannot make its own folders."""
    try:
        for folder in (store / "blobs", store / OLD_LIST):
            for path in reversed([folder, *folder.parents]):
                if not path.exists():
                    path.mkdir(exist_ok=True)
                    _give(path, like=path.parent)
    except OSError as error:
        raise OutsideError(
            f"The model store {store} cannot be opened ({error.strerror}); "
            "set OLLAMA_MODELS to a folder of your own."
        ) from None


def nearest_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if os.access(folder, os.F_OK))


def can_write(store: Path) -> bool:
    return os.access(nearest_folder(store / "blobs"), os.W_OK)


def check_writable(store: Path) -> None:
    if not can_write(store):
        raise OutsideError(
            f"You may not write to the model store {store}; use `ollama pull` or `ollama rm`, "
            "or set OLLAMA_MODELS to a folder of your own."
        )


def hand_back(store: Path) -> None:
    """What root wrote into somebody else's store becomes theirs."""
    for name in (*store_folders(store), "metadata"):
        if (folder := store / name).exists():
            for path in (folder, *folder.rglob("*")):
                _give(path, like=store / "blobs")


def _give(path: Path, like: Path) -> None:
    if sys.platform != "win32" and os.geteuid() == 0:
        owner = like.stat()
        if owner.st_uid != 0 and path.lstat().st_uid == 0:
            os.lchown(path, owner.st_uid, owner.st_gid)
