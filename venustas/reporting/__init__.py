"""What people and programs read: shared sentences, the report, the status and the JSON."""
