"""Pairing the rows of a vendor's copy with the notes that they were made from."""
