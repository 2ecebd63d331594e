"""The walkthrough of the backward pass."""
