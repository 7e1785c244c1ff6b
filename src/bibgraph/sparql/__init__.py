"""Stored queries, the store that answers them, and the formats of their results."""
