"""Text in, `Trace` out."""
