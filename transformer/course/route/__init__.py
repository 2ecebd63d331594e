"""The short route: the whole model in 20 minutes, on one picture, following one word."""
