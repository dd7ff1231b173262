"""An audit in sentences, charts and a page."""
