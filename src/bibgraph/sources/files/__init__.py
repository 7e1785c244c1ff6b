"""From files, folders and archives to single records, not yet parsed."""
