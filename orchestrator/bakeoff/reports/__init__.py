"""One document of blocks, one table of metrics, and a writer for each format."""
