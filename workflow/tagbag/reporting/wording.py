"""The names and sentences that figures, tables and reports share."""

from collections.abc import Iterable

from tagbag.evaluation.grid import CLEAN, Condition
from tagbag.evaluation.metrics import Metric
from tagbag.evaluation.predictions import HeldOut
from tagbag.evaluation.summary import Summary

_DEGRADATIONS = {
    "noise": "Noise, {} dB SNR",
    "gain": "{} dB quieter",
    "mp3": "MP3, {} kbit/s",
    "lowpass": "Low-pass, {} Hz",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def sizes(held_out: HeldOut) -> str:
    parts = [
        counted(held_out.clips, "test clip"),
        counted(len(held_out.tags), "tag") + " (one a clip)" * held_out.single_label,
        counted(held_out.groups, "group"),
        *[f"{len(held_out.folds)} folds"] * (len(held_out.folds) > 1),
    ]
    return ", ".join(parts)


def dataset_label(summary: Summary) -> str:
    """The data set's name, which says so if it is synthetic."""
    unsaid = summary.synthetic and "synthetic" not in summary.dataset.lower()
    return f"{summary.dataset} (synthetic)" if unsaid else summary.dataset


def system_label(summary: Summary) -> str:
    """The user's name for the experiment, with a dagger if anything was stood in for."""
    return (summary.label or summary.name) + " †" * bool(summary.stand_ins)


def title(summary: Summary) -> str:
    """The experiment and its data, with a dagger if anything was stood in for."""
    name, text = summary.label or summary.name, dataset_label(summary)
    if name != summary.dataset:
        text = f"{name}: {text}"
    return text + " †" * bool(summary.stand_ins)


def recipe_label(summary: Summary) -> str:
    same = summary.recipe == summary.features
    return summary.recipe if same else f"{summary.recipe} ({summary.features})"


def degradation_label(name: str) -> str:
    kind, _, amount = name.partition("-")
    return _DEGRADATIONS.get(kind, name).format(amount)


def condition_label(condition: Condition, summary: Summary) -> str:
    if condition.test in summary.test_on:
        return f"Tested on {condition.test}"
    if condition.test != CLEAN:
        return degradation_label(condition.test)
    if condition.train_share == 1:
        return "All the training clips"
    return f"{100 * condition.train_share:g}% of the training clips"


def by_dataset(summaries: Iterable[Summary]) -> dict[str, list[Summary]]:
    """The experiments that ran, by their data set's name."""
    found: dict[str, list[Summary]] = {}
    for summary in summaries:
        if summary.variants:
            found.setdefault(summary.dataset, []).append(summary)
    return found


def legend(metrics: Iterable[Metric]) -> str:
    defined = (f"{metric.heading}: {metric.definition}." for metric in metrics if metric.definition)
    return " ".join([*defined, "Brackets: 95% bootstrap interval."])


def stand_in_notes(summaries: Iterable[Summary]) -> list[str]:
    """What each dagger means, with a sentence that several experiments share given once."""
    users: dict[str, dict[str, None]] = {}
    for summary in summaries:
        for sentence in summary.stand_ins:
            users.setdefault(sentence, {})[summary.label or summary.name] = None
    return [f"† {', '.join(names)}: {sentence}" for sentence, names in users.items()]


def variant_notes(summaries: Iterable[Summary]) -> list[str]:
    """Say which variant stands for each experiment that has a sweep."""
    return [
        f"{summary.label or summary.name} is its first variant, {summary.variants[0].label}."
        for summary in summaries
        if summary.variants and summary.swept
    ]


def not_run_notes(summaries: Iterable[Summary]) -> list[str]:
    return [f"{s.name} was not run: {s.not_run}" for s in summaries if not s.variants]
