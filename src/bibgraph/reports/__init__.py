"""The report for a director: figures from stored queries, as one page or a workbook."""
