"""The page. Data runs one way: `link` → `state` → the core → a view.

This folder goes first on sys.path under `movieclf app`, so no file here may be named like a
standard module.
"""
