"""Scores in: `pasted` reads text, `npy` files, and `given` whatever a program hands over."""
