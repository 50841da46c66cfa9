"""What a run is: its settings, its snapshots and curves, and its file."""
