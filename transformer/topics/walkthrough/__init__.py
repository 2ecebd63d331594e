"""Every step of the forward pass, and the arithmetic behind any number."""
