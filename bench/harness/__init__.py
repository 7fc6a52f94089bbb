"""What the comparisons share: case folders, the timing, and the reports."""
