"""Training a network with NumPy alone: BLAS for the products, and compiled loops for all that lies between them."""
