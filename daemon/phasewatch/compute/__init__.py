"""Kernel infrastructure: compilation, SIMD values, the thread pool and memory."""
