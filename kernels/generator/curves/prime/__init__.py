"""Ladders and combs over the primes 2^m - c, each described once for every prime and backend."""
