"""MARC 21, binary or as XML."""
