"""The walkthrough worked out in advance, for a file that has no server to ask."""
