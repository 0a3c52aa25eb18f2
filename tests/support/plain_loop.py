"""Fine-tuning on en-de as transformers' own guides do it, for a test and a benchmark."""

import torch
import transformers

from isomt.translation.hub_models.training.updates import BETAS


def plain_batch(tokenizer, pairs):
    """As transformers' own guides prepare one."""
    if not tokenizer.chat_template:
        sources = [f"translate English to German: {source}" for source, _ in pairs]
        targets = [target for _, target in pairs]
        batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
        return batch
    request = "Translate from English to German. Answer with the translation alone.\n\n{}"
    turns = [[{"role": "user", "content": request.format(source)}] for source, _ in pairs]
    prompts = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
    texts = [prompt + pair[1] + "<|im_end|>" for prompt, pair in zip(prompts, pairs, strict=True)]
    batch = tokenizer(texts, padding=True, return_tensors="pt")
    labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
    for row, ids in enumerate(tokenizer(prompts)["input_ids"]):
        labels[row, : len(ids)] = -100
    return {**batch, "labels": labels}


class PlainLoop:
    def __init__(self, model, folder, training):
        self._model, self._training = model, training
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self._optimizer = torch.optim.AdamW(
            model.parameters(), training.lr, BETAS, weight_decay=training.weight_decay, fused=True
        )
        self._schedule = transformers.get_inverse_sqrt_schedule(
            self._optimizer, training.warmup_updates
        )

    def update(self, pairs):
        self._schedule.step()
        loss = self._model(**plain_batch(self._tokenizer, pairs), use_cache=False).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._model.parameters(), self._training.clip_norm)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return loss.item()
