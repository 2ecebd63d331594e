"""From the 2017 design to today's models."""
