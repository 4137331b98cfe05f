"""Times Pullback beside PyTorch, JAX and NumPy. Run it with `./dev bench`."""
