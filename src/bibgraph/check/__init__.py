"""SHACL: the shapes, the two engines, and findings in a person's words."""
