from tests.verdicts.conftest import race

__all__ = ["race"]
