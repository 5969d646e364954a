"""Starting a study, and filling it with forms or the user's own pictures."""
