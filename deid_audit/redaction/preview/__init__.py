"""Notes beside their redacted text, with each token marked."""
