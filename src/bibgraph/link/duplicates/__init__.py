"""Records of one work that share no identifier."""
