"""The means of explaining a layer: names for its arrays, steps, and arithmetic written out."""
