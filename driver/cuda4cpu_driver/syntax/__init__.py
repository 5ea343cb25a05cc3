"""Turns preprocessed CUDA into preprocessed C++. passes.py is the way in."""
