"""An imported model's loss on the references. Its other analyses wait for this check."""

import json
from pathlib import Path

from isomt.analyses import Output, Place, analysis, score_table
from isomt.analyses.score_tables import Identity
from isomt.errors import IsomtError
from isomt.jobs.messages import say
from isomt.specs import Direction, Metric
from isomt.storage.bitext import read_pairs
from isomt.storage.files import write_tsv
from isomt.translation.model_files import ModelFiles


@analysis(
    Place.MODEL,
    writes={
        "plausibility": score_table("plausibility"),
        "prompts": Output("scores/{evaluation}/prompts.tsv", "provenance/prompts"),
    },
    memory_gb=(6, 3),
    minutes=(30, 10),
    applies=lambda model: model.is_imported,
    metrics=lambda: [Metric(name="loss", lower_is_better=True)],
    version=1,
)
def check_import(
    model: ModelFiles,
    identity: Identity,
    directions: list[Direction],
    evaluation_sets: list[Path],
    plausibility: Path,
    prompts: Path,
    max_loss: float | None = None,
    sentences_to_check: int | None = None,
    device: str = "cpu",
) -> None:
    from isomt.translation.plausibility import likely_fault, unknown_tokens_fault
    from isomt.translation.translator import scored_tokens

    translator, card, table, asked = model.load(device), model.card, identity.new_table(), []
    for direction, path in zip(directions, evaluation_sets, strict=True):
        pairs = list(read_pairs(path))[:sentences_to_check]
        examples = translator.examples(pairs, direction)
        if not scored_tokens(examples):  # an encoder has no loss
            if max_loss is None and (fault := unknown_tokens_fault(translator, examples)):
                raise IsomtError(
                    f"{card.setting}: in {direction.pair}, {fault}. To measure it anyway, set any "
                    "`max_loss`."
                )
            continue
        loss = translator.loss(examples)
        found = f"{card.setting}: the loss on {direction.pair} is {loss:.2f} nats a token"
        if max_loss is None:
            fault = likely_fault(translator, card, direction, pairs, loss)
        else:
            fault = None if loss <= max_loss else f"that is over its max_loss of {max_loss}"
        if fault:
            raise IsomtError(
                f"{found}, and {fault}. To measure it anyway, set a higher `max_loss`."
            )
        say(found)
        table.add(direction.pair, "loss", loss, len(pairs))
        if prompt := translator.prompt_used(direction):
            quoted = json.dumps(prompt, ensure_ascii=False)
            asked.append({"model": card.name, "pair": direction.pair, "prompt": quoted})
    write_tsv(prompts, ("model", "pair", "prompt"), asked)
    table.save(plausibility)
