"""Object files: pairing the two sides, red zones and linking."""
