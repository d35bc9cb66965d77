"""Softmax regression: the `model`, its `training`, and its `validation`."""
