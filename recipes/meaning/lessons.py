"""What the meaning model learns: to imitate a larger encoder, and to sort findings by theme."""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from opinex.topics.codebook import Category
from opinex.topics.sorter import key_words
from recipes.meaning.network import MeaningNetwork
from recipes.meaning.themes import Domain
from recipes.teaching import keep_weights_in_bf16

log = logging.getLogger("opinex.recipes")

Lesson = Callable[[MeaningNetwork, Random], Tensor]

_ASPECT_WEIGHT, _SENTENCE_WEIGHT = 0.3, 0.4
_TEMPERATURE = 0.1
_DOMAINS_PER_STEP, _FINDINGS_PER_DOMAIN = 2, 40
_CHECKPOINT_STEPS = 100
_VERDICTS = (
    "good, great, excellent, nice, fine, ok, okay, decent, best, the best, better, perfect, amazing, awesome, superb, "
    "fantastic, wonderful, love, like, impressed, happy with, adequate, average, bad, poor, terrible, awful, horrible, "
    "worst, the worst, worse, disappointing, disappointed, dreadful, a joke, a disaster, hate, unacceptable, mediocre"
).split(", ")
_WARMUP = 0.05


def vectors_of(network: MeaningNetwork, texts: Sequence[str]) -> Tensor:
    keep_weights_in_bf16(network.encoder)
    with torch.no_grad():
        return torch.cat([network(texts[start:][:8192]).half() for start in range(0, len(texts), 8192)])


def imitating(texts: Sequence[str], targets: Tensor, texts_per_step: int) -> Lesson:
    def loss(network: MeaningNetwork, random: Random) -> Tensor:
        chosen = random.sample(range(len(texts)), texts_per_step)
        vectors: Tensor = network([texts[index] for index in chosen])
        return 1 - (vectors * targets[chosen].float()).sum(dim=-1).mean()

    return loss


def ignoring_verdicts(aspects: Sequence[str], targets: Tensor, texts_per_step: int) -> Lesson:
    """ "legroom good" is to mean what "legroom" does. Sorting alone draws it towards the general category."""

    def loss(network: MeaningNetwork, random: Random) -> Tensor:
        chosen = random.sample(range(len(aspects)), texts_per_step)
        vectors: Tensor = network([f"{aspects[index]} {_verdict(random)}" for index in chosen])
        return 1 - (vectors * targets[chosen].float()).sum(dim=-1).mean()

    return loss


def _verdict(random: Random) -> str:
    return random.choice(["", "", "", "", "very ", "really ", "not ", "just ", "quite "]) + random.choice(_VERDICTS)


def sorting(domains: Sequence[Domain]) -> Lesson:
    """Each finding is to lie nearer to its own category than to the others of its domain."""
    # Real findings are many to a domain, and count for less than their number.
    weights = [len(each.findings) ** 0.7 for each in domains]

    def loss(network: MeaningNetwork, random: Random) -> Tensor:
        chosen = random.choices(domains, weights, k=_DOMAINS_PER_STEP)
        drawn = [random.sample(each.findings, _FINDINGS_PER_DOMAIN) for each in chosen]
        wordings = [[_wording(category, random) for category in each.categories] for each in chosen]
        texts = [text for own in drawn for each, _ in own for text in (each.phrase, each.aspect, each.sentence) if text]
        distinct = list(dict.fromkeys([*texts, *(text for own in wordings for text in own)]))
        vector = dict(zip(distinct, network(distinct), strict=True))
        vector[""] = torch.zeros_like(vector[distinct[0]])
        losses = []
        for own, categories in zip(drawn, wordings, strict=True):
            mixed = [
                vector[each.phrase] + _ASPECT_WEIGHT * vector[each.aspect] + _SENTENCE_WEIGHT * vector[each.sentence]
                for each, _ in own
            ]
            likeness = functional.normalize(torch.stack(mixed), dim=-1) @ torch.stack([vector[t] for t in categories]).T
            losses.append(functional.cross_entropy(likeness / _TEMPERATURE, torch.tensor([index for _, index in own])))
        return torch.stack(losses).mean()

    return loss


def _wording(category: Category, random: Random) -> str:
    """As users write a category: with its description, as a bare name, or as one of its key words."""
    wordings = [f"{category.topic}: {category.description}", category.topic, random.choice(key_words(category))]
    return random.choices(wordings, [5, 4, 1])[0]


def learn(
    network: MeaningNetwork,
    lessons: dict[Lesson, float],
    steps: int,
    rate: float,
    file: Path,
    *,
    stop_at: int | None = None,
) -> None:
    """Trains on the weighted sum of the lessons, at a rate that falls to 0 in `steps`.

    `file` holds the progress, so that a second call goes on.
    """
    learning = [each for each in network.parameters() if each.requires_grad]
    adam, done = torch.optim.AdamW(learning, rate, fused=True), 0
    if file.exists():
        weights, state, done = torch.load(file)
        network.load_state_dict(weights, strict=False)
        adam.load_state_dict(state)
    started = time.monotonic()
    for step in range(done, stop_at or steps):
        adam.param_groups[0]["lr"] = rate * min((step + 1) / (_WARMUP * steps), 1 - step / steps)
        losses = [lesson(network, Random(f"{file.stem} {step}")) for lesson in lessons]
        torch.stack([weight * loss for weight, loss in zip(lessons.values(), losses, strict=True)]).sum().backward()
        torch.nn.utils.clip_grad_norm_(learning, 1.0)
        adam.step()
        adam.zero_grad()
        if (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == steps:
            weights = {name: value for name, value in network.state_dict().items() if "word_embeddings" not in name}
            torch.save((weights, adam.state_dict(), step + 1), file.with_suffix(".partial"))
            file.with_suffix(".partial").replace(file)
            shown = ", ".join(f"{loss.item():.3f}" for loss in losses)
            log.info(
                "%s: step %d of %d after %d s, losses %s.",
                file.stem,
                step + 1,
                steps,
                time.monotonic() - started,
                shown,
            )
