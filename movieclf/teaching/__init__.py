"""What a lesson needs: the film exercise, examples, sweeps, checked answers, worked solutions."""
