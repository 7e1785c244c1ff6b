"""References without a DOI, matched to the works of the collection."""
