"""A run on disk: its folder, its checkpoint, its TensorBoard events, and going on with it."""
