"""Ed25519 and Ed448: their constants, and their routines on each prime kernel."""
