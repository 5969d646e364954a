"""What is carved into a subdivided surface: relief, openwork and twist. See docs/ornament.md."""
