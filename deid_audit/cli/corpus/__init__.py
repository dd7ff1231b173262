"""`deid-audit corpus`."""
