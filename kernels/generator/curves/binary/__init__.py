"""Constants and tables for the curves over GF(2^251)."""
