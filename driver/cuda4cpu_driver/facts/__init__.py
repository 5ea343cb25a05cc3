"""What g++ or clang reports of a source. Nothing here goes by how a name is spelled."""
