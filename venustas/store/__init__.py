"""A study on disk. This package owns all SQL and every stored format, and returns typed values.

See docs/formats.md. The modules that `Folder` imports load no heavy library, so that `status` and
`list` answer at once.
"""
