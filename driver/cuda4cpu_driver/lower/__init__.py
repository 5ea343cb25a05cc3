"""Edits and refusals, at the places that the compiler has reported. passes.py is the way in."""
