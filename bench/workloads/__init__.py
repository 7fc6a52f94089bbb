"""The JAX programs that are timed beside XLA."""
