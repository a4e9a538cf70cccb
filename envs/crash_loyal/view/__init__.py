"""A match for a person: its narration, its drawing, the controls and the scenes."""
