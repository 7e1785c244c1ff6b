"""The three passes of a build, and checking a publication again."""
