"""Puts screens in front of people: the carriers, the app around the pages, the model store, and host rights."""
