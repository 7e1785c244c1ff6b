"""The page index: a SQLite file in the cache that holds each page's Turtle, and who links to whom."""
