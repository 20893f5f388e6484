"""What an experiment's listen.html is made from."""

from typing import Any

from tagbag.planning.cells import Cell
from tagbag.planning.experiments import DEMO
from tagbag.planning.plan import Plan, Planned
from tagbag.planning.streams import Coding


def heard(planned: Planned) -> tuple[Cell | None, Coding | None]:
    """Return the first variant's baseline, if it has audio, and its first audio words."""
    if not planned.cells or planned.cells[0][0].system.data.collection.precomputed:
        return None, None
    baseline = planned.cells[0][0]
    codings = (stream for stream in baseline.system.streams if isinstance(stream, Coding))
    return baseline, next(codings, None)


def listen_request(plan: Plan, name: str) -> str:
    planned = plan.experiment(name)
    settings, (baseline, coding) = planned.experiment.settings, heard(planned)
    title = f"{settings.label or name}, on {settings.dataset}"
    content: dict[str, Any] = {"title": title, "root": "", "clips": {}}
    if baseline:
        system, data = baseline.system, baseline.system.data
        clips = {clip["name"]: (clip["file"], data.seconds_of([clip])) for clip in data.listing}
        content |= {"root": data.collection.root, "clips": clips, "cell": baseline.wildcards}
        content["title"] += " (synthetic)" * (data.source == DEMO)
        content["words"] = coding and {
            "features": coding.framing.features,
            "words": coding.settings.words,
            "classifier": system.classifier,
            "first_part": coding is system.streams[0],
        }
    return plan.store.request("listen", content, name)
