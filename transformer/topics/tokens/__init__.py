"""How a text is cut into tokens, and how the tokens were learned."""
