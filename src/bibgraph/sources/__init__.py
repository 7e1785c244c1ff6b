"""From bytes to records to works. One module per format; formats.py lists them."""
