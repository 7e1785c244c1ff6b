"""A publication on disk: its layout, reading it, and replacing it safely."""
