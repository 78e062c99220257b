"""Write docs/run.schema.json, the schema of the JSON export."""

from pathlib import Path

from bakeoff.archives.archive import schema

(Path(__file__).parents[1] / "docs/run.schema.json").write_text(schema(), "utf-8")
