"""The models in the store: list, pull, import and delete them."""
