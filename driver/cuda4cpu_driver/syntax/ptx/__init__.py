"""Translates the text of inline PTX into C++. instructions.py is the way in."""
