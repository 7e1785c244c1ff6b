"""MétaCan's records."""
