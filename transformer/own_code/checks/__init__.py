"""The experiments of `check`, and what they need to run a module safely."""
