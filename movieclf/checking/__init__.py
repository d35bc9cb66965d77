"""Name the mistake behind a wrong softmax."""
