"""Rows under a header, from CSV or a workbook."""
