"""Tables with a target column: reading, rebalancing, writing, fitting and scoring."""
