"""Which predictions a build publishes, and the files of predictions that it joins to its works."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from msgspec.structs import replace

from bibgraph.model.problem import Place, problem_at
from bibgraph.model.work import Work
from bibgraph.pipeline.options import Job
from bibgraph.pipeline.problems import ProblemLog
from bibgraph.sources.files.inputs import Inputs
from bibgraph.sources.formats.metacan_predictions import PredictionRows
from bibgraph.sources.reading import Reading
from bibgraph.system.scratch import scratch_database


def with_chosen_predictions(work: Work, choice: str, reading: Reading) -> Work:
    if choice == "all" or not work.predictions:
        return work
    labels = tuple(found for found in work.predictions if found.score is None and found.scores is None)
    if len(labels) < len(work.predictions):
        reading.withheld.add("predicted scores")
    if labels and choice == "none":
        reading.withheld.add("predicted labels")
    return replace(work, predictions=labels if choice == "labels" else ())


@contextmanager
def rows_to_join(inputs: Inputs, job: Job, log: ProblemLog) -> Iterator[PredictionRows | None]:
    """Afterwards, it warns of the rows that found no work."""
    if not inputs.prediction_files or job.settings.predictions == "none":
        inputs.skipped |= {file.name: "predictions, which are not wanted" for file in inputs.prediction_files}
        yield None
        return
    path = job.scratch / "prediction-rows"
    with closing(scratch_database(path)) as database:
        rows = PredictionRows(database)
        inputs.read_predictions(rows)
        yield rows
        for number, count in rows.unused().items():
            message = f"no MétaCan or OpenAlex record in the input has the id of {count:,} of its rows; left out"
            place = Place(inputs.prediction_files[number].name)
            log.add([problem_at(place, "warning", "unjoined-predictions", message)])
    path.unlink()
