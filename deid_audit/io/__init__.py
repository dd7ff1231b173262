"""Files as bytes, text and tables: reading within limits, and writing without loss."""
