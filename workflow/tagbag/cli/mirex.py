"""``tagbag mirex``."""

from typer import Context

from tagbag.errors import TagbagError

MODES = {
    "-extract": "SCRATCH LIST",
    "-train": "SCRATCH TRAIN",
    "-classify": "SCRATCH TEST AFFINITY_OUT BINARY_OUT",
    "-TrainAndClassify": "SCRATCH TRAIN TEST AFFINITY_OUT BINARY_OUT",
}


def mirex(context: Context) -> None:
    """Run the MIREX 2009 system by MIREX's calling convention.

    \b
      tagbag mirex -extract [-numThreads N] SCRATCH LIST
      tagbag mirex -train [-numThreads N] SCRATCH TRAIN
      tagbag mirex -classify [-numThreads N] SCRATCH TEST AFFINITY_OUT BINARY_OUT
      tagbag mirex -TrainAndClassify [-numThreads N] SCRATCH TRAIN TEST AFFINITY_OUT BINARY_OUT

    LIST and TEST have a path a line; TRAIN has a path, a tab and a tag. The outputs have a path, a
    tag and a number, separated by tabs. One core is used unless -numThreads says otherwise.
    """
    arguments, cores = list(context.args), 1
    if "-numThreads" in arguments:
        at = arguments.index("-numThreads")
        if not (count := "".join(arguments[at + 1 : at + 2])).isdecimal():
            raise TagbagError(f"-numThreads takes a number, not {count!r}.")
        cores = int(count)
        del arguments[at : at + 2]
    mode, *paths = arguments or [""]
    if mode not in MODES:
        raise TagbagError(f"Start with one of {', '.join(MODES)}. See `tagbag mirex --help`.")
    if len(paths) != len(MODES[mode].split()):
        raise TagbagError(f"{mode} takes {MODES[mode]}.")

    from threadpoolctl import threadpool_limits

    from tagbag.pipeline import submission

    with threadpool_limits(1):
        if mode == "-extract":
            submission.extract_features(*paths, cores=cores)
        if mode in ("-train", "-TrainAndClassify"):
            submission.train(*paths[:2], cores=cores)
        if mode in ("-classify", "-TrainAndClassify"):
            submission.classify(paths[0], *paths[-3:], cores=cores)
