"""Tools for a Transformer that somebody else wrote: `watch` records it, and `check` looks for its bugs."""
