"""A whole run as a file for another installation, with or without what is private."""
