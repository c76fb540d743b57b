"""How code is run: Numba and its cache, SIMD lanes, threads, workers and progress."""
