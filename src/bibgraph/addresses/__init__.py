"""Addresses that last: what became of each IRI that a publication once had."""
