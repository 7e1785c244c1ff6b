"""Authors and other contributors."""
