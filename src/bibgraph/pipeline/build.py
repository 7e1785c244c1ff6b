"""A build from end to end. Nothing in the output folder changes until the last step."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bibgraph.addresses.history import next_moved_file
from bibgraph.addresses.past import Follower, Past, past_of
from bibgraph.check.engines import NATIVE, PYSHACL, choose_engine, missed_notice
from bibgraph.check.findings import idle_shapes
from bibgraph.check.shapes import Shapes, load_shapes
from bibgraph.config.tables import Named, Tables, load_tables
from bibgraph.corrections.assigning import assign_corrections
from bibgraph.corrections.file import read_corrections
from bibgraph.corrections.hidden_people import HiddenPeople
from bibgraph.corrections.row import CLAIMS, Correction
from bibgraph.corrections.safeguards import Safeguards, refuse_missing_corrections
from bibgraph.errors import InputError, OutputError, suggestion
from bibgraph.link.duplicates.listing import Listing
from bibgraph.link.staff.addresses import HOLDERS, StaffAddresses
from bibgraph.link.staff.correction_rows import with_staff
from bibgraph.link.staff.private_lists import LISTS, private_files, private_lists_notice, write_private
from bibgraph.link.staff.roster import Roster
from bibgraph.link.staff.sheets import read_roster
from bibgraph.pipeline.batches import Counts
from bibgraph.pipeline.build_cache import BuildCache
from bibgraph.pipeline.checked_works import cross_check
from bibgraph.pipeline.contested import withdraw_claims, withdraw_contested
from bibgraph.pipeline.duplicates_pass import merge_duplicates, separate_works_of_one_key, write_listing
from bibgraph.pipeline.files import NewFiles, ProblemLog, replaceable
from bibgraph.pipeline.index import Index
from bibgraph.pipeline.link_pass import read_evidence
from bibgraph.pipeline.read_pass import read_records
from bibgraph.pipeline.report import (
    BuildResult,
    answer_file,
    dataset_text,
    description_of,
    make_report,
    queries_to_answer,
    result_of,
    write_answers,
    write_descriptions,
    write_report,
)
from bibgraph.pipeline.settings import Job, Settings
from bibgraph.pipeline.write_pass import WrittenData, apply_house_rules, write_data
from bibgraph.publication import layout
from bibgraph.rdf.iris import checked_base
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.sources.files.headed import guess_notices
from bibgraph.sources.files.inputs import Inputs
from bibgraph.sources.known_formats import NAMES
from bibgraph.system.decoding import check_encoding
from bibgraph.system.progress import Progress, no_progress
from bibgraph.system.switch import staged
from bibgraph.system.workers import Runner, runner

_SAMPLE_WORKS = 5
_SAMPLE_WEIGHT = 80
_SHEET_FORMATS = ("csv", "tsv", "xlsx", "xls", "ods")
_FIXED_FILES = (layout.REPORT, layout.PROBLEMS, layout.DATASET, layout.TERMS, layout.MAPPING, layout.VALIDATION)


def build(
    settings: Settings, progress: Progress = no_progress, approve: Callable[[Path], None] | None = None
) -> BuildResult:
    """`approve` gets the folder of the finished publication before the switch, and can stop that by raising.

    If nothing has changed since the last build, that folder is the output itself.
    """
    if settings.format and settings.format not in NAMES:
        raise InputError(f"{settings.format} is not a format ({', '.join(NAMES)}){suggestion(settings.format, NAMES)}")
    check_encoding(settings.encoding or "utf-8")
    base, dataset, tables = checked_base(settings.base), description_of(settings), load_tables(settings.mapping)
    tables = tables.with_sources({given.key: Named(given.name, rank=given.rank) for given in settings.named_inputs})
    vocabulary_of(tables)
    shapes = load_shapes(settings.shapes, tables.own_fields.values())
    built_in, house_rules = shapes.split()
    engine, notice = choose_engine(settings.engine, shapes)
    notices = [notice] if notice else []
    queries = queries_to_answer(settings)
    corrections = read_corrections(settings.corrections, tables, settings.encoding) if settings.corrections else []
    roster = _roster(settings, tables, corrections, notices)
    corrections = with_staff(corrections, roster)
    private = layout.private_folder(settings.output)
    no_records = filter(None, [*settings.sheets, settings.registry, private])
    inputs = Inputs(settings.inputs, never=[settings.output, *no_records], encoding=settings.encoding)
    notices += guess_notices(
        settings.sheets if settings.link else filter(None, [settings.corrections]), settings.encoding
    )
    cache = BuildCache(settings, inputs, tables, shapes, queries)
    lacks_private_files = roster and roster.members and not (private / LISTS).exists()
    if not lacks_private_files and (result := cache.last_result()):
        if approve:
            approve(settings.output)
        return result
    evidence = read_evidence(settings, tables, corrections, roster, progress)
    names = [
        *_FIXED_FILES,
        layout.MOVED,
        *(layout.data_file(name, settings.gzip) for name in layout.DATA_FILES),
        *([layout.REVIEW, layout.DUPLICATES] if settings.link else []),
        *Safeguards.files(corrections),
        *map(answer_file, queries),
    ]
    with (
        _output_errors(settings.output),
        staged(settings.output) as staging,
        cache.memos() as memos,
        past_of(settings.output, staging.scratch, base, tables) as past,
        ThreadPoolExecutor(1) as on_the_side,  # for hashing and waiting, which leave the interpreter free
    ):
        replaceable(settings.output, names)
        if not settings.corrections:
            refuse_missing_corrections(settings.output)
        safeguards = Safeguards(corrections, past.publication)
        if roster:
            evidence = replace(evidence, staff_addresses=StaffAddresses(settings.output, past.publication, past.find))
        job = Job(
            # The workers read no inputs, and there can be very many.
            settings=replace(settings, inputs=(), output=settings.output.resolve()),
            base=base,
            tables=tables,
            shapes=built_in,
            engine=engine,
            scratch=staging.scratch.resolve(),
            units=tuple(roster.units.values()) if roster else (),
            memos=memos,
        )
        files, read_log = NewFiles(staging.files), ProblemLog(job.scratch, "read")
        with (
            runner(settings.jobs, inputs.size, settings.scheduler) as running,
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
            follower = Follower(past, index)
            excluded, idle = assign_corrections(corrections, index, settings.strict, merge, follower.find, safeguards)
            read.excluded = deleted + excluded
            read_log.add(idle)
            if index.hidden:
                read_log.redact(index.hidden.text_without)
                job = replace(job, hidden=index.hidden.saved(job.scratch))
            for name in Safeguards.files(corrections):
                files.write(name, [safeguards.encoded()])
            on_the_side.submit(lambda: past.is_intact)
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
        flushed = on_the_side.submit(staging.flush)
        logs, engine = [read_log, written.log], PYSHACL if shapes.needs_pyshacl else job.engine
        skipped = _without_hidden_file_names(index.hidden, inputs, logs)
        report = make_report(
            read, written.counts, logs, links=written.shares, base=base, engine=engine, skipped=skipped
        )
        notices += written.notices
        notices += idle_shapes(written.counts.checked) + _unused_columns(report)
        result = result_of(report, settings.output, notices)
        _refuse_if_unfit(result, logs, written.counts, settings.strict)
        write_descriptions(job, files, dataset, written.counts, logs)
        write_report(files, report)
        past.followed |= evidence.staff_addresses.successors() if evidence.staff_addresses else {}
        hiding = [*corrections, *index.hidden.rows]
        files.write(layout.MOVED, next_moved_file(past, files.folder, hiding, job.scratch, progress))
        if queries:
            on_the_side.shutdown()  # the queries' worker can be forked only from a process without threads
            write_answers(files, queries, settings.output, progress)
        write_report(files, report)
        if approve:
            approve(staging.files)
        if written.private_lists and evidence.staff_addresses:
            write_private(
                settings.output, {HOLDERS: evidence.staff_addresses.encoded(), **private_files(written.private_lists)}
            )
            result = replace(
                result, notices=(*result.notices, private_lists_notice(written.private_lists, settings.output))
            )
        result = replace(result, notices=(*result.notices, *past.notices))
        is_final = _would_be_repeated(past, files, bool(corrections))
        flushed.result()
        staging.commit(obsolete=replaceable(settings.output, names) - set(names))
        if is_final:
            cache.keep_result(result)
    return result


def _without_hidden_file_names(hidden: HiddenPeople, inputs: Inputs, logs: Iterable[ProblemLog]) -> dict[str, str]:
    """Take hidden people out of the names of files in the logs, and give the skipped files without them too."""
    names = [*(file.name for file in inputs.files), *inputs.skipped] if hidden else []
    shown = {name: other for name in names if (other := hidden.path_without(name)) != name}
    if shown:
        pattern = re.compile("|".join(map(re.escape, sorted(shown, key=len, reverse=True))))
        for log in logs:
            log.redact(lambda text: pattern.sub(lambda match: shown[match[0]], text), first_column="file")
    return {shown.get(name, name): reason for name, reason in inputs.skipped.items()}


def _roster(settings: Settings, tables: Tables, corrections: Iterable[Correction], notices: list[str]) -> Roster | None:
    roster = read_roster(settings.staff, settings.units, settings.home, tables.name_words, settings.encoding)
    if roster and not settings.link:
        notices.append("staff and units are found by linking, which is switched off, so none are published")
        return None
    if not roster and any(row.action in CLAIMS for row in corrections):
        notices.append("there is no staff list, so the claim and reject rows of the corrections do nothing")
    notices += roster.notices if roster else []
    return roster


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
    job: Job, shapes: Shapes, running: Runner, index: Index, write: Callable[..., WrittenData], notices: list[str]
) -> tuple[Job, WrittenData]:
    """pySHACL checks a sample meanwhile, and takes over if it finds what the native engine missed."""
    if job.engine == NATIVE:
        sample, started = index.sample(_SAMPLE_WORKS, _SAMPLE_WEIGHT), []
        task = partial(cross_check, replace(job, shapes=shapes), sample)
        written = write(job, when_idle=lambda: started.append(running.executor.submit(task)))
        if not (missed := started[0].result()):
            return job, written
        notices.append(missed_notice(missed[0]))
        job = replace(job, engine=PYSHACL)
    return job, write(job)


def _unused_columns(report: Mapping[str, Any]) -> list[str]:
    columns = sorted({name for table in _SHEET_FORMATS for name in report["not_mapped"].get(table, ())})
    shown = ", ".join(columns[:5]) + (f" and {len(columns) - 5} more" if columns[5:] else "")
    advice = "report.json lists them all, and columns.toml in a --mapping folder can put one to use"
    return [f"these columns were not used, in some rows or all: {shown}; {advice}"] if columns else []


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
