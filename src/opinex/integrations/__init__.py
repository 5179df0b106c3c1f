"""opinex inside other libraries. Each module imports its own."""
