"""Fitting a recipe to analysed clips: dictionaries, pooling, tuning and training."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from tagbag.audio.folder import AUDIO_SUFFIXES, find_files
from tagbag.audio.identity import identify
from tagbag.classifiers.bagging import Bagging
from tagbag.classifiers.multitag import Labels
from tagbag.combining import affinity
from tagbag.dataset.collection import Clip, Collection
from tagbag.dataset.copies import distinct_clips
from tagbag.errors import TagbagError, UnusableClip
from tagbag.evaluation.out_of_fold import Tested
from tagbag.features.base import Features
from tagbag.features.character import Character
from tagbag.parallel import in_parallel
from tagbag.pipeline.analysis import Analysed, analysed
from tagbag.pipeline.bags import PooledClip, TrainingSet, group_name, in_order_of_content, members
from tagbag.pipeline.checking import inspect_files
from tagbag.pipeline.familiarity import sounds_among
from tagbag.pipeline.model import Model
from tagbag.pipeline.model_file import Contents
from tagbag.pipeline.model_header import Header, SavedPart
from tagbag.pipeline.recipe import Part, Recipe
from tagbag.pipeline.thresholds import choose_thresholds
from tagbag.pipeline.vectors import Vectors
from tagbag.words.codebook import Codebook, learn_codebook, sample_stacks
from tagbag.words.corpus import corpus_clips
from tagbag.words.stacks import in_blocks

CLIPS_PER_TASK = 64


def features_to_fit(recipe: Recipe) -> list[Features]:
    """Return what `Fitting` needs of each clip: each part's frames, and then its character."""
    features = [part.features for part in recipe.parts]
    return [*features, Character.beside(features[0])]


def _codebook(part: Part, clips: Sequence[Analysed], position: int, seed: int) -> Codebook:
    assert part.words
    frames = ((clip.content, clip.frames(position)) for clip in clips)
    stacks = sample_stacks(frames, len(clips), part.words, seed)
    return learn_codebook(stacks, part.words, seed, part.learner or "fast")


def _corpus_codebook(part: Part, own: Sequence[str], seed: int, cores: int | None) -> Codebook:
    """Learn from the first corpus that is a folder. Empty where the training clips are to serve."""
    for name in part.corpus:
        if name is None:
            return {}
        if (folder := Path(name).expanduser()).is_dir():
            by_hash = {}
            for file in find_files(folder, AUDIO_SUFFIXES):
                with suppress(UnusableClip):
                    by_hash[identify(folder / file).hash] = folder / file
            chosen, seconds = corpus_clips(by_hash, own, name)
            paths = [by_hash[content] for content in sorted(chosen)]
            with analysed(paths, [part.features], cores=cores, middle_seconds=seconds) as found:
                if usable := [clip for clip in found if isinstance(clip, Analysed)]:
                    return _codebook(part, usable, 0, seed)
    raise TagbagError(f"The corpus {part.corpus[0]!r} is no folder of audio. Check its path.")


def _pooled(vectors: Vectors, clips: Sequence[Analysed]) -> list[PooledClip]:
    parts = range(len(vectors.header.parts))
    return [
        vectors.pool([in_blocks(clip.frames(at)) for at in parts], clip.content) for clip in clips
    ]


def pool_clips(vectors: Vectors, clips: Sequence[Analysed], cores: int | None) -> list[PooledClip]:
    tasks = [clips[at : at + CLIPS_PER_TASK] for at in range(0, len(clips), CLIPS_PER_TASK)]
    return list(chain.from_iterable(in_parallel(partial(_pooled, vectors), tasks, cores)))


@dataclass
class Fitting:
    """A recipe and its clips, which are in the order of ``labels``.

    A model that ``only_ranks`` has no thresholds, and its clips need no character.
    """

    recipe: Recipe
    clips: Sequence[Analysed]
    labels: Labels
    tags: list[str]
    seed: int = 0
    cores: int | None = 1
    only_ranks: bool = False

    def __post_init__(self) -> None:
        contents = self.labels.contents.tolist()
        self._from_corpus = [
            _corpus_codebook(part, contents, self.seed, self.cores) for part in self.recipe.parts
        ]

    def _fit(self, train: Sequence[int], cores: int | None) -> tuple[Contents, list[PooledClip]]:
        recipe, training_clips = self.recipe, [self.clips[clip] for clip in train]
        codebooks = [
            shared or (_codebook(part, training_clips, at, self.seed) if part.words else {})
            for at, (part, shared) in enumerate(zip(recipe.parts, self._from_corpus, strict=True))
        ]
        training = TrainingSet(recipe.learner(self.seed), self.labels, train)
        header = Header(
            recipe=recipe.name,
            tags=self.tags,
            priors=training.labels.priors.tolist(),
            thresholds=None,
            sounds=None,
            parts=[SavedPart.of(part.features, part.pooling, part.words) for part in recipe.parts],
            classifier=recipe.classifier,
            bagging=Bagging(),
            seed=self.seed,
        )
        pooled = pool_clips(Vectors(header, codebooks, bags=1), self.clips, cores)
        plain = pooled, Bagging(), range(1), training.choose(pooled)
        states = list(training.fit(*plain))
        if not self.only_ranks:
            held_out = affinity(training.held_out(*plain), recipe.classifier.combination)
            thresholds = choose_thresholds(held_out, training.labels.Y, training.labels.known)
            header = header.changed(thresholds=thresholds)
        return Contents(header, codebooks, states), pooled

    def model(self, cores: int | None = 1) -> Model:
        """Fit to all the clips."""
        contents = self._fit(range(len(self.clips)), cores)[0]
        if not self.only_ranks:
            sounds = sounds_among(clip.frames(len(self.recipe.parts)) for clip in self.clips)
            contents = replace(contents, header=contents.header.changed(sounds=sounds))
        return Model(contents)

    def test(self, train: Sequence[int], test: Sequence[int]) -> tuple[Tested, Any]:
        """Fit to the ``train`` clips alone. Return what it says of ``test``, and its thresholds."""
        contents, pooled = self._fit(train, cores=1)
        found = members(self.recipe.classifier, contents.bags, [pooled[clip] for clip in test])
        fallbacks = np.array([np.sum(~state["learned"]) for state in contents.bags])
        return Tested(
            found, fallbacks, np.array(contents.header.priors)
        ), contents.header.thresholds


def fit_clips(
    recipe: Recipe,
    paths: Sequence[str | os.PathLike[str]],
    clips: Sequence[Analysed],
    Y: np.ndarray,
    tags: list[str],
    groups: Sequence[Any] | None = None,
    *,
    seed: int = 0,
    cores: int | None = None,
    only_ranks: bool = False,
) -> Model:
    """Fit a model to files in any order. NaN in the (clips, tags) ``Y`` is unknown.

    Copies and artists are joined as in a data set.
    """
    names = [str(at) for at in range(len(clips))]
    artists = [""] * len(clips) if groups is None else map(group_name, groups)
    listed = [
        Clip(n, "", groups=(one,) if one else ()) for n, one in zip(names, artists, strict=True)
    ]
    inspected = inspect_files(list(zip(map(Path, paths), names, strict=True)), cores)
    distinct = distinct_clips(Collection("", False, listed), inspected)
    Y = np.array(Y, float)
    for copy, name in distinct.copies.items():
        Y[int(name)] = np.fmax(Y[int(name)], Y[int(copy)])
    rows = [int(name) for name in distinct.names]
    order, labels = in_order_of_content(distinct.contents, Y[rows], distinct.groups)
    ordered = [clips[rows[at]] for at in order]
    return Fitting(recipe.for_single_clips(), ordered, labels, tags, seed, cores, only_ranks).model(
        cores
    )
