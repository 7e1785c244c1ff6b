"""Flat records, as reference managers and spreadsheets hold them, and how each becomes a work."""
