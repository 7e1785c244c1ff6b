"""A build from end to end. Nothing in the output folder changes until the last step."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bibgraph.addresses.past import Past, past_of
from bibgraph.check.engines import NATIVE, PYSHACL, choose_engine, missed_notice
from bibgraph.check.findings import idle_shapes
from bibgraph.check.shapes import Shapes, load_shapes
from bibgraph.config.tables import Named, load_tables
from bibgraph.corrections.file import read_corrections
from bibgraph.corrections.placing import place_corrections
from bibgraph.corrections.safeguards import Safeguards, refuse_missing_corrections
from bibgraph.errors import InputError, OutputError, suggestion
from bibgraph.link.duplicates.listing import Listing
from bibgraph.pipeline.batches import Counts
from bibgraph.pipeline.checked_works import cross_check
from bibgraph.pipeline.contested import withdraw_claims, withdraw_contested
from bibgraph.pipeline.duplicates_pass import merge_duplicates, separate_works_of_one_key, write_listing
from bibgraph.pipeline.files import NewFiles, replaceable
from bibgraph.pipeline.house_rules import apply_house_rules
from bibgraph.pipeline.index import Index
from bibgraph.pipeline.link_pass import read_evidence
from bibgraph.pipeline.memory import Memory
from bibgraph.pipeline.moves_pass import following, write_moves
from bibgraph.pipeline.options import BuildOptions, Job
from bibgraph.pipeline.problems import ProblemLog
from bibgraph.pipeline.read_pass import read_records
from bibgraph.pipeline.report import BuildResult, make_report, result_of
from bibgraph.pipeline.side_files import (
    answer_file,
    dataset_text,
    description_of,
    write_answers,
    write_descriptions,
    write_report,
)
from bibgraph.pipeline.write_pass import WrittenData, write_data
from bibgraph.publication import layout
from bibgraph.rdf.iris import checked_base
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.sources.files.headed import guess_notices
from bibgraph.sources.files.inputs import Inputs
from bibgraph.sources.known_formats import NAMES
from bibgraph.sparql.stored import load_queries
from bibgraph.system.decoding import check_encoding
from bibgraph.system.executors import Runner, runner
from bibgraph.system.progress import Progress, no_progress
from bibgraph.system.switch import staged

_SAMPLE_WORKS = 5
_SAMPLE_WEIGHT = 80
_SHEET_FORMATS = ("csv", "tsv", "xlsx", "xls", "ods")
_FIXED_FILES = (layout.REPORT, layout.PROBLEMS, layout.DATASET, layout.TERMS, layout.MAPPING, layout.VALIDATION)


def build(
    options: BuildOptions, progress: Progress = no_progress, approve: Callable[[Path], None] | None = None
) -> BuildResult:
    """`approve` gets the folder of the finished publication before the switch, and can stop that by raising.

    If nothing has changed since the last build, that folder is the output itself.
    """
    if options.format and options.format not in NAMES:
        raise InputError(f"{options.format} is not a format ({', '.join(NAMES)}){suggestion(options.format, NAMES)}")
    check_encoding(options.encoding or "utf-8")
    base, dataset, tables = checked_base(options.base), description_of(options), load_tables(options.mapping)
    tables = tables.with_sources({given.key: Named(given.name, rank=given.rank) for given in options.named_inputs})
    vocabulary_of(tables)
    shapes = load_shapes(options.shapes, tables.own_fields.values())
    built_in, house_rules = shapes.split()
    engine, notice = choose_engine(options.engine, shapes)
    notices = [notice] if notice else []
    queries = (
        [query for query in load_queries(options.queries).values() if query.is_answerable] if options.answers else []
    )
    corrections = read_corrections(options.corrections, tables, options.encoding) if options.corrections else []
    no_records = filter(None, [options.corrections, options.authorities, options.registry])
    inputs = Inputs(options.inputs, never=[options.output, *no_records], encoding=options.encoding)
    notices += guess_notices(
        filter(None, [options.corrections, options.authorities if options.link else None]), options.encoding
    )
    memory = Memory(options, inputs, tables, shapes, queries)
    if result := memory.last_result():
        if approve:
            approve(options.output)
        return result
    evidence = read_evidence(options, tables, corrections, progress)
    names = [
        *_FIXED_FILES,
        layout.MOVED,
        *(layout.data_file(name, options.gzip) for name in layout.DATA_FILES),
        *([layout.REVIEW, layout.DUPLICATES] if options.link else []),
        *Safeguards.files(corrections),
        *map(answer_file, queries),
    ]
    with (
        _output_errors(options.output),
        staged(options.output) as staging,
        memory.memos() as memos,
        past_of(options.output, staging.scratch, base, tables) as past,
    ):
        replaceable(options.output, names)
        if not options.corrections:
            refuse_missing_corrections(options.output)
        safeguards = Safeguards(corrections, past.publication)
        job = Job(
            # The workers read no inputs, and there can be very many.
            settings=replace(options, inputs=(), output=options.output.resolve()),
            base=base,
            tables=tables,
            shapes=built_in,
            engine=engine,
            scratch=staging.scratch.resolve(),
            memos=memos,
        )
        files, read_log = NewFiles(staging.files), ProblemLog(job.scratch, "read")
        with (
            runner(options.jobs, inputs.size, options.scheduler) as running,
            closing(Index(job.scratch)) as index,
            closing(Listing(job.scratch)) as listing,
        ):
            read = read_records(inputs, job, running, index, read_log, progress)
            deleted = index.drop_deleted()
            if deleted:
                notices.append(f"records excluded because their source has since marked them as deleted: {deleted:,}")
            read.superseded = index.drop_older_copies()
            index.drop_closing_dots()
            withdraw_claims(job, index)
            withdraw_contested(job, index)
            index.resolve()
            separate_works_of_one_key(job, index, corrections)
            merge = partial(merge_duplicates, job, running, index, listing, progress)
            with following(past, index, corrections, job.scratch) as follower:
                excluded, idle = place_corrections(corrections, index, options.strict, merge, follower.find, safeguards)
                read.excluded = deleted + excluded
            read_log.add(idle)
            if index.hidden:
                read_log.redact(index.hidden.text_without)
                job = replace(job, hidden=index.hidden.saved(job.scratch))
            for name in Safeguards.files(corrections):
                files.write(name, [safeguards.encoded()])
            write = partial(
                write_data,
                runner=running,
                index=index,
                files=files,
                evidence=evidence,
                listing=listing,
                progress=progress,
            )
            job, written = _write_checked(job, shapes, running, index, write, notices)
            describe = partial(dataset_text, job, files, dataset)
            written = apply_house_rules(job, house_rules, running, files, written, write, describe, progress)
            notices += write_listing(job, index, listing, files)
        logs, engine = [read_log, written.log], PYSHACL if shapes.needs_pyshacl else job.engine
        report = make_report(
            read, written.counts, logs, links=written.shares, base=base, engine=engine, skipped=inputs.skipped
        )
        notices += written.notices
        notices += idle_shapes(written.counts.checked) + _unused_columns(report)
        result = result_of(report, options.output, notices)
        _refuse_if_unfit(result, logs, written.counts, options.strict)
        write_descriptions(job, files, dataset, written.counts, logs)
        write_report(files, report)
        write_moves(past, [*corrections, *index.hidden.rows], files, job.scratch, progress)
        if queries:
            write_answers(files, queries, options.output, progress)
        write_report(files, report)
        if approve:
            approve(staging.files)
        result = replace(result, notices=(*result.notices, *past.notices))
        is_final = _would_be_repeated(past, files, bool(corrections))
        staging.commit(obsolete=replaceable(options.output, names) - set(names))
        if is_final:
            memory.keep_result(result)
    return result


def _would_be_repeated(past: Past, files: NewFiles, has_corrections: bool) -> bool:
    """Whether the same build again would do and say the same, though it would have this one for its past."""
    old, new = past.publication.report["files"] if past.publication else {}, files.checksums()
    if past.notices:
        return old == new and past.is_intact and not past.is_edited
    # Corrections follow moved.ttl.
    return not (has_corrections and old and old.get(layout.MOVED) != new[layout.MOVED])


@contextmanager
def _output_errors(output: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise OutputError(f"{output}: cannot write the publication: {cause}") from None


def _write_checked(
    job: Job, shapes: Shapes, running: Runner, index: Index, write: Callable[[Job], WrittenData], notices: list[str]
) -> tuple[Job, WrittenData]:
    """pySHACL checks a sample meanwhile, and takes over if it finds what the native engine missed."""
    if job.engine == NATIVE:
        sample = running.executor.submit(
            cross_check, replace(job, shapes=shapes), index.sample(_SAMPLE_WORKS, _SAMPLE_WEIGHT)
        )
        written = write(job)
        if not (missed := sample.result()):
            return job, written
        notices.append(missed_notice(missed[0]))
        job = replace(job, engine=PYSHACL)
    return job, write(job)


def _unused_columns(report: Mapping[str, Any]) -> list[str]:
    columns = sorted({name for table in _SHEET_FORMATS for name in report["not_mapped"].get(table, ())})
    advice = "report.json has the counts, and an alias in a --mapping folder puts an unknown one to use"
    return [f"these columns were not used, in some rows or all: {', '.join(columns)}; {advice}"] if columns else []


def _refuse_if_unfit(result: BuildResult, logs: Iterable[ProblemLog], counts: Counts, strict: bool) -> None:
    first = next((log.first_serious for log in logs if log.first_serious), None)
    if not result.works:
        raise InputError(
            "every record was set aside or excluded, so nothing was published"
            + (f". The first: {first}" if first else "")
        )
    if strict and not result.ok:
        raise InputError(
            f"nothing was published, because the build is strict; records set aside: {result.rejected}, "
            f"violations: {result.violations}. The first: {first}"
        )
    if not any(counts.checked.values()):
        raise InputError(
            "no shape matched any node, so nothing was checked; the shapes must target the mapping's classes"
        )
