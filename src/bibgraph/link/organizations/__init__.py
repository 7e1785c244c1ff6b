"""Institutions and funders."""
