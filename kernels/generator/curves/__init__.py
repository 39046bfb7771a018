"""What each family adds to the operations: its field, formulas, scalar rule and encoding."""
