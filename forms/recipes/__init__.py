"""What determines a form, and the ranges in which a study varies it."""
