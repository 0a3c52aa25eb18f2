"""The fields that name a result in the store even at their defaults, by their record's class."""

ALWAYS_WRITTEN = {
    "Training": {
        *("arch", "options", "dropout", "weight_decay", "lr", "warmup_updates", "label_smoothing"),
        *("clip_norm", "batch_tokens", "max_positions", "max_epochs", "max_updates", "snapshots"),
        "max_sentences_seen",
    },
    "Fitting": {"vocabulary"},
}
