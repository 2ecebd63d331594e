"""What the topics share: the protocol, controls, URL state, the matrix, and arithmetic in digits."""
