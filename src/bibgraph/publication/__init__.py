"""A publication on disk: its layout, reading it, replacing it safely, and caching what is derived from it."""
