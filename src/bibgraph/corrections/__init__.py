"""A library's own corrections: reading the file, and applying its rows."""
