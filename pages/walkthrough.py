"""Every step of the forward pass, and the arithmetic behind any number."""

import transformer

transformer.show("walkthrough")
