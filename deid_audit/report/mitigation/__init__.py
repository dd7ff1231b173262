"""A mitigation in sentences, charts and a page."""
