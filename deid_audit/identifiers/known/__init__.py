"""Finding in a note the identifiers that the hospital's register already holds."""
