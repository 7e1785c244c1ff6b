"""What changed between two publications. Their blocks are in one order, so they are compared side by side."""
