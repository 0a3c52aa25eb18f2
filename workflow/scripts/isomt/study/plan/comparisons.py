"""Which models are set against which."""

from isomt.inference.comparisons import Arm, Comparison
from isomt.storage.columns import MAIN, START
from isomt.study.config.study import Study


def with_the_start(experiment: str) -> Comparison:
    """Only to bring the starting model's rows into a view. No verdict rests on it."""
    return Comparison(experiment, START, experiment, Arm([], START), Arm([START], START))


def comparisons_of(study: Study, experiment: str) -> list[Comparison]:
    """One for each variant, or for each imported model that is no other's bilingual partner."""
    settings = study.experiments[experiment]
    if settings.models is None:
        return [
            Comparison(
                experiment,
                variant.name,
                setting=experiment,
                bi=Arm(["bi"], variant.of("bi").name),
                multi=Arm(["multi"], variant.of("multi").name),
                is_control=variant.name in settings.controls,
                swept=variant.swept[0] if variant.swept else None,
                value=variant.swept[1] if variant.swept else None,
            )
            for variant in settings.all_variants
        ]
    partners = {name: study.imported[name].partner for name in settings.models}

    def of_imported(multi: str) -> Comparison:
        bilingual = [name for name, partner in partners.items() if partner == multi]
        setting = f"{experiment}: {multi}"
        return Comparison(experiment, MAIN, setting, Arm(bilingual, MAIN), Arm([multi], MAIN))

    return [of_imported(name) for name, partner in partners.items() if partner is None]
