"""Bounds on input, far above what real records need. docs/reference/limits.md explains each."""

MEGABYTE = 1 << 20

RECORD_BYTES = 32 * MEGABYTE
FIELD_CHARACTERS = 1_000_000
NESTING = 64
XML_ELEMENTS = 500_000  # in one record. An article with 5,000 authors has a tenth of that
MARC_RECORD_BYTES = 99_999  # its leader has five digits for the length
# Real records compress 5 to 20 times. The ratio is held only past the allowance, so a small file is never refused.
EXPANSION_RATIO = 200
EXPANSION_ALLOWANCE = 64 * MEGABYTE
# Columns of like values compress far better than text.
PARQUET_RATIO = 2000

# The most that Excel allows in one sheet.
SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
# Empty cells between filled ones cost time too.
SHEET_CELLS = 100_000_000
# A workbook's shared strings and styles are held in memory; its sheets stream.
WORKBOOK_PART_BYTES = 256 * MEGABYTE
ROWS_ABOVE_HEADER = 50
HEADER_ROWS = ROWS_ABOVE_HEADER + 1

DOI_CHARACTERS = 2000  # after the prefix
ADDRESS_CHARACTERS = 8000

RECORD_TOO_LARGE = f"the record is larger than the limit of {RECORD_BYTES // MEGABYTE} MB"
FIELD_TOO_LONG = f"a field is longer than the limit of {FIELD_CHARACTERS:,} characters"
