"""Works as references: BibTeX, RIS, CSL-JSON, rows of a sheet, and a citation to read."""
