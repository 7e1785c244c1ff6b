"""The Work record and its values. No I/O and no RDF."""
