"""The context sweep: how long a prompt can get while a model stays fast and right."""
