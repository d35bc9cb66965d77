"""Numbers, names and errors as people read them, and text on its way in and out."""
