"""From a form's patch grids to its picture, its maps and the judge's input."""
