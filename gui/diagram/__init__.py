"""The one picture of the network, which the Network and Backprop tabs share."""
