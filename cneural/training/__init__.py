"""Making runs and carrying them on. Start reading at `trainer`, then `descent`."""
