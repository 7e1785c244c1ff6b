"""SHACL: the shapes, the engines, and findings in a person's words."""
