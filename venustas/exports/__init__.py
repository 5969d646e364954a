"""`export`: forms as files outside the study, never at the cost of the user's own."""
