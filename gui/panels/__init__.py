"""What stays on screen across tabs, and panels that several tabs share."""
