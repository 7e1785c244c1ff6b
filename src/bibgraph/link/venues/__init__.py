"""One journal is one venue, across its ISSNs, its abbreviations and the records that give only its name."""
