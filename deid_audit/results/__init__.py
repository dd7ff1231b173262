"""What the commands find: schemas, result classes, storage and gates."""
