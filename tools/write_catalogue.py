"""Write the words that a recipe may use. It runs in fairseq's env."""

from isomt.storage.files import write_json
from isomt.translation.catalogue import FILE
from isomt.translation.fairseq_models.training.recipe_check import catalogue

write_json(FILE, catalogue())
