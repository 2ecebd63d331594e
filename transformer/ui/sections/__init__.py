"""The sections that the scripts in `pages/` arrange: each reads its controls, runs a lab, and shows a view."""
