"""The review app and its HTTP API. Needs the `serve` extra."""
