"""What each part is for, seen by switching it off."""
