"""A run on disk: its folder, its checkpoint and its TensorBoard events."""
