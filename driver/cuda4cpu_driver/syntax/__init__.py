"""Turns preprocessed CUDA into preprocessed C++, by its tokens alone. passes.py is the way in."""
