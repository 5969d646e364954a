"""What a judge can be given to look at. This loads no heavy library."""

from typing import Literal

# The voters' picture at an eighth of its size, five maps of the surface at that size, or the
# recipe's own weights.
Input = Literal["picture", "maps", "weights"]
