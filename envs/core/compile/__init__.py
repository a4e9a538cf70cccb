"""Compiling rules with numba: the decorators, the intrinsics and the cache. Nothing else knows numba's insides."""
