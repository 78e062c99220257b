import pytest

from tests.support.registry import open_shelf


@pytest.fixture
def shelf(monkeypatch):
    """Both the registry and the hub."""
    with open_shelf() as shelf:
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", f"http://{shelf.host}")
        monkeypatch.setattr("huggingface_hub.get_token", lambda: None)
        yield shelf
