"""The inverse of the writer, driven by the same tables. Nothing else parses a publication's blocks."""
