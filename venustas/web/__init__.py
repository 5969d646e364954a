"""The web pages: vote, browse and edit. See docs/voting.md."""
