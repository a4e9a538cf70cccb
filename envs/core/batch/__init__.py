"""Stepping many games at once: the compiled kernels, the batch round them, threads and seeds."""
