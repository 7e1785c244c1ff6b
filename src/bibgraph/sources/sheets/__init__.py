"""CSV files and workbooks: from their bytes to rows under a header, and from each row to a flat record."""
