"""Processes, files and streams. Nothing here knows what a work is."""
