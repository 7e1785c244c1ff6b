"""From works to Turtle, driven by mapping/."""
