"""The keys of one part's instances: of its frames, its dictionaries and its codes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tagbag.dataset.splits import EVERYTHING
from tagbag.features.base import Features
from tagbag.features.character import Character
from tagbag.kinds import PRECOMPUTED, module_of
from tagbag.pipeline.recipe import Part
from tagbag.planning.datasets import DataSet
from tagbag.planning.store import Store, key
from tagbag.settings.words import WordsInUse
from tagbag.words.corpus import corpus_clips

# Frames that are larger than an MP3 are cheap beside their codes, and hours of them are not kept.
KEPT_FRAME_BYTES, KEPT_BYTES_PER_SECOND = 150e6, 10_000


@dataclass(frozen=True)
class Framing:
    """One decoding gives the frames of all the features ``together``. Ours have this ``place``."""

    key: str
    together: list[Features]
    made_by: dict[str, str]
    place: int = 0
    kept: bool = True

    @property
    def features(self) -> Features:
        return self.together[self.place]

    def for_one_use(self, store: Store, *user: object) -> "Framing":
        """Return frames that are deleted once ``user`` has read them.

        They have a key of their own: made again for another user, they would be newer than this
        one's results, and Snakemake would redo those.
        """
        passing = replace(self, key=key(self.features.kind, self.key, user), kept=False)
        return store.name(passing.key, passing)


@dataclass(frozen=True)
class Dictionary:
    key: str
    framing: Framing
    shards: list[str]
    folds: str | None  # the key of the folds whose training clips it learns from; None: a corpus
    settings: WordsInUse
    made_by: dict[str, str]


@dataclass(frozen=True)
class Coding:
    key: str
    framing: Framing
    dictionary: Dictionary
    folds: list[str]  # the positions of those that have a codebook
    settings: WordsInUse
    made_by: dict[str, str]


def environment_of(solver: str) -> str:
    return "reference" if solver == "reference" else "core"


def _framing(store: Store, *features: Features) -> Framing:
    together, first = [each.pinned() for each in features], features[0]
    job = "read_features" if first.kind == PRECOMPUTED else "frame"
    modules = (module_of("features", each.kind) for each in together)
    made_by = store.made_by(job, *modules, environment=first.environment)
    if fingerprint := "".join(each.fingerprint() for each in together):
        made_by = made_by | {"outside": fingerprint}
    name = key("-".join(each.kind for each in together), together, made_by)
    return store.name(name, Framing(name, together, made_by))


def _kept(features: Features, seconds: float) -> bool:
    rate = features.bytes_per_second
    return rate <= KEPT_BYTES_PER_SECOND or rate * seconds <= KEPT_FRAME_BYTES


def framings(parts: Sequence[Part], data: DataSet) -> list[Framing]:
    """Name each part's frames. Those that are quicker to make than to decode for share a job."""
    every = [part.features for part in parts]
    quick = [each for each in every if each.quick and _kept(each, data.seconds)]
    return [
        replace(_framing(data.store, *quick), place=quick.index(each))
        if each in quick
        else _framing(data.store, each)
        for each in every
    ]


def character(part: Part, data: DataSet) -> Framing | None:
    """Name the frames that tell an exported model what its clips are, where they are audio."""
    if part.features.kind == PRECOMPUTED:
        return None
    return _framing(data.store, Character.beside(part.features))


def _corpus_shards(corpus: DataSet, data: DataSet) -> tuple[list[str], float]:
    """Return the shards of the corpus's clips that serve, named by hash, and their seconds."""
    if corpus.pending or data.pending:
        return corpus.sharded([]), 0
    clips = {clip["hash"]: clip | {"name": clip["hash"]} for clip in corpus.listing}
    own = {clip["hash"] for clip in data.listing}
    chosen, seconds = corpus_clips(clips, own, corpus.collection.root)
    shards = corpus.sharded([clips[content] for content in sorted(chosen)], seconds)
    return shards, len(chosen) * min(seconds, corpus.seconds / len(corpus.listing))


def coding(
    part: Part,
    framing: Framing,
    data: DataSet,
    corpus: DataSet | None,
    folds: list[str],
    settings: WordsInUse,
) -> Coding:
    """Name the codes that ``part`` gives for training in ``folds`` of ``data``."""
    store, solver = data.store, settings.solver

    def frames_for(frames: Framing, seconds: float, *user: object) -> Framing:
        return frames if _kept(part.features, seconds) else frames.for_one_use(store, *user)

    learner = part.learner or solver
    learning = settings.changed(words=settings.words.changed(share=1.0), solver=learner)
    made_by = store.made_by(
        "dictionary", module_of("learner", learner), environment=environment_of(learner)
    )
    shards, seconds = _corpus_shards(corpus, data) if corpus else (data.shards, data.seconds)
    folds_key, folds = (None, [EVERYTHING]) if corpus else (data.folds, folds)
    source = _framing(store, part.features) if corpus else framing
    name = key("dictionary", source.key, source.place, shards, folds_key, folds, learning, made_by)
    source = frames_for(source, seconds, name, learning)
    dictionary = store.name(name, Dictionary(name, source, shards, folds_key, learning, made_by))

    made_by = store.made_by(
        "encode", module_of("lasso", solver), environment=environment_of(solver)
    )
    frames = frames_for(framing, data.seconds, dictionary.key, settings)
    name = key("audio-words", frames.key, frames.place, dictionary.key, settings, made_by)
    return store.name(name, Coding(name, frames, dictionary, folds, settings, made_by))
