"""The step where the host cannot look: on a GPU, and inside JAX."""
