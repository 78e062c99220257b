"""What checks run under limits of time and memory: patterns, schemas, code, queries, algebra."""
