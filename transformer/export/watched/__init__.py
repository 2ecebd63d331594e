"""What `watch` saw, in the attention view and as the statistics of its norms."""
