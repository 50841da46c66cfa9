"""A folder for each tab, with the widgets that only it uses. No tab imports another."""
