"""Work that takes many calls: every page of a list, a script or a recipe, and the job that a long one becomes."""
