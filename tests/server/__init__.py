"""A package, so that the server ends with these tests."""
