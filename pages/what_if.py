"""What each part is for, seen by switching it off."""

import transformer

transformer.show("what_if")
