"""What votes say before any judge sees them: as CSV files, as arrays and as blind tests."""
