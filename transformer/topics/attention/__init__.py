"""Every attention head, one of them opened, and a search for heads."""
