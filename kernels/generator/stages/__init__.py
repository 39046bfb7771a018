"""The level above a program: operations, which call compiled stages on scratch memory."""
