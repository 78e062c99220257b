"""A folder for each kind of work, and the report, comparison and document that join them."""
