"""How `watch` follows a forward pass, and recognizes attention and norms in it."""
