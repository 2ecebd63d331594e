"""Models on disk: our own folders, the bundled models, and pretrained families."""
