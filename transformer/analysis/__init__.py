"""Computations that several topics share. Nothing here draws."""
