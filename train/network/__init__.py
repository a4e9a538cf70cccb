"""A network in training: its first weights, the scaling of its inputs, and its forward and backward passes."""
