"""One folder for each lesson, with its computation, its views, its scripts and its strings."""
