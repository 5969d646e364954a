"""The templates of the report and of the pages."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from . import phrases


def templates(study: str, *packages: str) -> Environment:
    """Ours and those of `packages`. Whatever a template shows stays text."""

    def prose(sentence: str) -> Markup:
        """With what stands in `backticks` as a command on this study."""
        return Markup().join(
            Markup("<code>{}</code>").format(phrases.naming(part, study)) if k % 2 else part
            for k, part in enumerate(sentence.split("`"))
        )

    loader = ChoiceLoader([PackageLoader(package) for package in (*packages, "venustas")])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.globals |= {"study": study, "phrases": phrases, "prose": prose}
    return environment
