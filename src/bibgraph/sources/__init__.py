"""From bytes to works. `files/` cuts records out, `formats/` and `sheets/` read them, as known_formats.py lists."""
