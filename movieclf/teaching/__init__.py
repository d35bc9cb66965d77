"""What a lesson needs: the film exercise, examples, the live picture, worked solutions."""
