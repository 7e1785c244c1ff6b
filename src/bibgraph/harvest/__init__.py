"""The only code that fetches records."""
