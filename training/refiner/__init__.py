"""Trains the network of `foveal/neural`."""
