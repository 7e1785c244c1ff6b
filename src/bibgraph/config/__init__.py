"""What a user can set: the project file and the mapping's tables."""
