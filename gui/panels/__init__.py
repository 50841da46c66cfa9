"""The parts of the window. Each takes the state and wires itself; none imports another."""
