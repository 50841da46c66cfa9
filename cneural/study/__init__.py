"""Looking inside a network: its arithmetic, its neurons, its health and its mistakes."""
