"""`python -m bakeoff.server.openapi` prints the API's schema, and starts nothing."""

import json

from bakeoff.server.app import create_api

if __name__ == "__main__":
    print(json.dumps(create_api().openapi(), indent=2))
