"""Name the mistake behind a wrong softmax, by making each usual mistake ourselves.

`mistakes` is the one table. `answers` holds a printed answer against it, `functions` a function's
outputs, and `marking` runs a class's files.
"""
