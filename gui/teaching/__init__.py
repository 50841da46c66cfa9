"""For a teacher: presenting in a hall, and the worksheet."""
