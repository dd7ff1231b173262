"""A preview in sentences and a page."""
