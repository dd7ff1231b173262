"""A benchmark in sentences, charts and a page."""
