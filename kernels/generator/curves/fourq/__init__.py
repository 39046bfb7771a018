"""FourQ's constants, tables and assembly."""
