"""BatchNorm against LayerNorm: by hand, on sentences, in trained twins, and in a live race."""
