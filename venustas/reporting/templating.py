"""The templates of the report and of the pages."""

from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from . import names, phrases, taste_phrases


def templates(study: Path, *packages: str) -> Environment:
    """Ours and those of `packages`. Whatever a template shows stays text."""

    def prose(sentence: str) -> Markup:
        """With what stands in `backticks` as a command, which works from any folder."""
        return Markup().join(
            Markup("<code>{}</code>").format(phrases.naming(f"`{part}", str(study))[1:])
            if k % 2
            else part
            for k, part in enumerate(sentence.split("`"))
        )

    loader = ChoiceLoader([PackageLoader(package) for package in (*packages, __package__)])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.globals |= {"study": study.name, "prose": prose}
    environment.globals |= {"phrases": phrases, "taste_phrases": taste_phrases, "names": names}
    return environment
