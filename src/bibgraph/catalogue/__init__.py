"""The catalogue: one disposable SQLite file with a publication's works, their links followed, and its shared nodes."""
