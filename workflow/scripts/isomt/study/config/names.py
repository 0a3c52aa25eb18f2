"""The config's values that name a language, a pair or a script."""

from typing import Annotated

from pydantic import AfterValidator

from isomt.text.languages import canonical_language, canonical_pair
from isomt.text.scripts import canonical_script

LanguageTag = Annotated[str, AfterValidator(canonical_language)]
PairName = Annotated[str, AfterValidator(canonical_pair)]
Script = Annotated[str, AfterValidator(canonical_script)]
