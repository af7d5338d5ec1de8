"""The staff's application: the same pages under `serve` and under `review`."""
