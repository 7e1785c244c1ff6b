"""OpenAlex's works."""
