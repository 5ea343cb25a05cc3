"""The compiler commands, and the tables of g++'s, nvcc's and hipcc's options."""
