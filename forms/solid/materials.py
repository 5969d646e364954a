"""What a solid weighs."""

DENSITIES = {"plastic": 1.2, "concrete": 2.3}  # g/cm³


def weights_of(volume: float) -> dict[str, float]:
    """The kilograms of that many mm³ in each material."""
    return {name: float(f"{volume * density / 1e6:.4g}") for name, density in DENSITIES.items()}
