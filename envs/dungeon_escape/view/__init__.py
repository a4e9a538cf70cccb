"""A quest for a person: its narration, its drawing and the menus."""
