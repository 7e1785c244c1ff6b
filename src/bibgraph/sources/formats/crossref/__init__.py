"""Crossref's JSON."""
