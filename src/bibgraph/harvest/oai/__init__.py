"""Harvesting a repository by OAI-PMH."""
