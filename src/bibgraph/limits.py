"""Bounds on input, far above what real records need. docs/limits.md explains each."""

MEGABYTE = 1 << 20

RECORD_BYTES = 32 * MEGABYTE
FIELD_CHARACTERS = 1_000_000
NESTING = 64
# Real records compress 5 to 20 times. The ratio is held only past the allowance, so a small file is never refused.
EXPANSION_RATIO = 200
EXPANSION_ALLOWANCE = 64 * MEGABYTE
