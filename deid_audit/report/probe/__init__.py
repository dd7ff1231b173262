"""A probe in sentences, charts and a page."""
