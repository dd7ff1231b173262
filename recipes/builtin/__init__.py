"""The training material of `builtin`. See docs/model-card.md."""
