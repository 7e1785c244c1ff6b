"""ROR's registry of organisations: indexing it, and finding in it the organisations that a text names."""
