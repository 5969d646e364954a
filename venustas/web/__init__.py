"""The web pages, on which the whole loop runs. See docs/pages.md."""
