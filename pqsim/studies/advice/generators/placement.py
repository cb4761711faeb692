"""Changes to where tablespaces lie and how they are read. None that is free lessens redundancy."""

import json
from collections.abc import Iterator
from dataclasses import replace

from pqsim.oracle.parameter_values import KB, MB
from pqsim.oracle.storage.space import management
from pqsim.spec.display import format_size, typed_size
from pqsim.studies.advice.case import Case
from pqsim.studies.advice.change import Change, sql_name
from pqsim.studies.advice.tablespaces import UsedTablespace, available_disks, busy_spaces

_STRIPINGS = {"os": "by the operating system", "oracle": "with a datafile on each disk"}


def changes(case: Case) -> Iterator[Change]:
    for space in busy_spaces(case):
        if space.is_a_limit:
            for generate in (_spread, _move_to_other_group, _separate_temp, _striping, _parity, _cabling):
                yield from generate(space)
        for generate in (_every_node, _stripe_size, _extents, _files):
            yield from generate(space)
    yield from _create_temp(case)
    yield from _more_space(case)
    yield from _reads(case)


def _spread(space: UsedTablespace) -> Iterator[Change]:
    rules = ["temp-stripes-equal-dop" if space.spec.temp else "must-stripe"]
    if space.case.is_limited_by("controller", group=space.group):
        rules.append("spread-controllers")
    for idle in (True, False):
        disks = space.disks | available_disks(space.case, space.group, space.name, idle)
        if disks > space.disks:
            is_filled = space.spec.striping == "none" and len(space.disks) > 1
            now = f"filling {len(space.disks)} in turn" if is_filled else len(space.disks)
            title = f"Stripe {space.name} over {len(disks)} disks of {space.group} instead of {now}"
            yield space.rebuilt("disks", title, space.placed(disks), *rules)


def _every_node(space: UsedTablespace) -> Iterator[Change]:
    """Proposed even if its disks are idle, since only the nodes that hold a tablespace can scan it locally."""
    if space.spec.nodes and len(space.spec.nodes) < space.case.scenario.hardware.nodes:
        title = f"Spread {space.name} over every node's disks"
        yield space.rebuilt("nodes", title, {"nodes": "null"}, "mpp-local-files")


def _move_to_other_group(space: UsedTablespace) -> Iterator[Change]:
    """Tables move only to where they would be read faster, and where as many nodes could still reach them."""
    hardware = space.case.scenario.hardware
    for group, storage in hardware.storage.items():
        if group == space.group or (hardware.is_local(group) != hardware.is_local(space.group) and not space.spec.temp):
            continue
        idle = available_disks(space.case, group, space.name, idle=True)
        disks = idle or available_disks(space.case, group, space.name, idle=False)
        rate_bytes_per_s = len(disks) * storage.disk.transfer_rate_bytes_per_s
        is_faster = rate_bytes_per_s > len(space.disks) * space.storage.disk.transfer_rate_bytes_per_s
        is_to_flash = space.storage.disk.is_spinning and not storage.disk.is_spinning
        if disks and (is_faster or (space.spec.temp and idle) or is_to_flash):
            title = f"Move {space.name} to {len(disks)} disks of {group}"
            rule = "temp-stripes-equal-dop" if space.spec.temp else "storage-must-keep-up"
            yield space.rebuilt("disks", title, space.placed(disks, group), rule)


def _separate_temp(space: UsedTablespace) -> Iterator[Change]:
    """Moves temp or redo onto idle disks of its own group, or else onto some that the data gives up."""
    if not (space.spec.temp or space.spec.redo):
        return
    others = [s for s in busy_spaces(space.case) if s != space and s.group == space.group and s.disks & space.disks]
    if not others:
        return
    if idle := available_disks(space.case, space.group, space.name, idle=True):
        title = f"Move {space.name} off the data disks, to {len(idle)} idle disks of {space.group}"
        yield space.rebuilt("disks", title, space.placed(idle), "separate-temp")
    elif space.storage.disk.is_spinning and len(others) == 1 and len(others[0].disks) >= 4:
        (data,) = others
        own = set(sorted(data.disks)[len(data.disks) // 2 :])
        title = f"Give {space.name} {len(own)} disks of its own, and {data.name} the other {len(data.disks - own)}"
        change = space.rebuilt("disks", title, space.placed(own), "separate-temp")
        settings = {**change.settings, **data.keys(data.placed(data.disks - own))}
        yield replace(change, settings=settings, caveat=f"{data.name} must be rebuilt.")


def _create_temp(case: Case) -> Iterator[Change]:
    """Where spills go among the tables, for want of a temp tablespace."""
    spaces = case.scenario.database.tablespaces
    if not case.result.spills or "temp" in spaces or any(space.temp for space in spaces.values()):
        return
    redundancy = spaces[case.site.dictionary.temp_tablespace].redundancy
    kind = "TABLESPACE temp DATAFILE" if case.site.release.is_oracle7 else "TEMPORARY TABLESPACE temp TEMPFILE"
    for group in case.scenario.hardware.storage:
        if disks := available_disks(case, group, "temp", idle=True):
            value = {"storage": group, "disks": sorted(disks), "redundancy": redundancy, "temp": True}
            title = f"Create a temp tablespace on {len(disks)} idle disks of {group}"
            settings = {"database.tablespaces.temp": json.dumps(value)}
            yield Change("disks of temp", title, settings, (f"CREATE {kind} <files>;",), ("separate-temp",))


def _more_space(case: Case) -> Iterator[Change]:
    """Cures for running out of space."""
    if not case.lacks_space:
        return
    for space in (UsedTablespace(case, io.name, io) for io in case.result.tablespaces):
        yield from unlimited(case, space.name)
        if space.spec.temp and not space.spec.size_bytes:
            yield from (*_spread(space), *_move_to_other_group(space))


def unlimited(case: Case, name: str) -> Iterator[Change]:
    """Lets a tablespace that has a size fill its disks."""
    spec = case.scenario.database.tablespaces[name]
    if spec.size_bytes:
        kind = "TEMPFILE" if spec.temp and not case.site.release.is_oracle7 else "DATAFILE"
        line = f"ALTER DATABASE {kind} <file> AUTOEXTEND ON;  -- for each file of {sql_name(name)}"
        title = f"Let {name} grow past {format_size(spec.size_bytes)}"
        settings = {f"database.tablespaces.{name}.size": "null"}
        yield Change(f"size of {name}", title, settings, (line,), ("extent-space",))


def _striping(space: UsedTablespace) -> Iterator[Change]:
    now = space.spec.striping
    if len(space.disks) == 1 or now == "asm":  # ASM may be what does the mirroring
        return
    # Keeping streams apart saves only head movement.
    for striping in ("os", "oracle") if space.storage.disk.is_spinning else ("os",):
        if striping != now:
            title = f"Stripe {space.name} {_STRIPINGS[striping]}"
            rule = "must-stripe" if now == "none" else "oracle-vs-os-striping"
            yield space.rebuilt("layout", title, {"striping": striping}, rule)


def _stripe_size(space: UsedTablespace) -> Iterator[Change]:
    if space.spec.striping in ("none", "oracle") or len(space.disks) == 1:
        return
    usual_bytes = space.case.site.layout.default_unit_bytes
    now_bytes = space.spec.stripe_size_bytes or usual_bytes
    if not space.is_a_limit and now_bytes >= usual_bytes:  # small stripes also cost CPU, for each request
        return
    if space.storage.disk.is_spinning:
        sizes_bytes = {usual_bytes, 4 * usual_bytes, max(MB, 4 * usual_bytes)}
    else:
        sizes_bytes = set() if usual_bytes <= now_bytes <= 8 * usual_bytes else {usual_bytes}
    for size_bytes in sorted(sizes_bytes - {now_bytes}):
        size = typed_size(size_bytes)
        title = f"Use a stripe size of {size} for {space.name} instead of {typed_size(now_bytes)}"
        yield space.rebuilt("stripe size", title, {"stripe_size": size}, "stripe-size")


def _parity(space: UsedTablespace) -> Iterator[Change]:
    if space.spec.redundancy != "raid5" or not space.io.written_bytes:
        return
    rule = "temp-stripes-equal-dop" if space.spec.temp else "ctas-stripe-both"
    change = space.rebuilt("redundancy", f"Mirror {space.name} instead of RAID 5", {"redundancy": "mirror"}, rule)
    yield replace(change, caveat=f"It still survives the loss of a disk, but takes more space. {change.caveat}".strip())
    if space.spec.temp:
        change = space.rebuilt("protection", f"Take RAID 5 off {space.name}", {"redundancy": "none"}, rule)
        yield replace(change, price="risk", caveat="The loss of one disk would then fail every statement that spills.")


def _cabling(space: UsedTablespace) -> Iterator[Change]:
    if space.storage.attach != "round_robin" and space.case.is_limited_by("controller", group=space.group):
        title = f"Cable the disks of {space.group} to its {space.storage.controllers} controllers in turn"
        settings = {f"hardware.storage.{space.group}.attach": "round_robin"}
        yield Change(f"cabling of {space.group}", title, settings, rules=("spread-controllers",))


def _extents(space: UsedTablespace) -> Iterator[Change]:
    case = space.case
    name = sql_name(space.name)
    topic = f"extents of {space.name}"
    if not space.io.written_bytes or management(space.spec, case.site.release) != "dictionary":
        return
    rule = "temp-extents" if space.spec.temp else "few-large-extents"
    if case.site.release.has("locally managed extents"):
        line = f"EXEC DBMS_SPACE_ADMIN.TABLESPACE_MIGRATE_TO_LOCAL('{name.upper()}')"
        if space.spec.temp or not name.isidentifier():
            line = f"-- re-create {name} with EXTENT MANAGEMENT LOCAL"
        yield Change(
            topic, f"Manage {space.name}'s extents locally", space.keys({"extents": "local"}), (line,), (rule,)
        )
    elif space.spec.temp and case.site.release.has("TEMPORARY tablespaces"):
        title = f"Make {space.name} a TEMPORARY tablespace"
        line = f"ALTER TABLESPACE {name} TEMPORARY;"
        yield Change(topic, title, space.keys({"extents": "temporary"}), (line,), (rule,))
    if space.spec.next_bytes < 10 * MB:
        line = f"ALTER TABLESPACE {name} DEFAULT STORAGE (INITIAL 10M NEXT 10M PCTINCREASE 0);"
        settings = space.keys({"initial": "10M", "next": "10M", "pctincrease": "0"})
        yield Change(topic, f"Give {space.name} extents of 10M", settings, (line,), (rule,))


def _files(space: UsedTablespace) -> Iterator[Change]:
    if space.spec.files != "cooked":
        return
    if space.case.site.release.is_oracle7:
        yield space.rebuilt("files", f"Put {space.name} on raw devices", {"files": "raw"}, "raw-vs-cooked")
    elif space.case.settings.filesystem_io != "setall":
        title = "Open files for direct and asynchronous I/O"
        yield space.case.set_parameters("file I/O", title, {"filesystemio_options": "setall"}, "raw-vs-cooked")


def _reads(case: Case) -> Iterator[Change]:
    settings = case.settings
    most_bytes = 64 * KB if case.site.release.is_oracle7 else MB
    if any(cursor.settings.read_bytes < most_bytes for cursor in case.cursors):
        count = {"db_file_multiblock_read_count": most_bytes // settings.block_bytes}
        yield case.set_parameters("multiblock reads", f"Read {typed_size(most_bytes)} at a time", count, "stripe-size")
    if settings.block_bytes < 8 * KB:
        values = {"db_block_size": 8 * KB}
        if case.scenario.database.parameters.db_block_buffers:
            values["db_block_buffers"] = max(1, settings.cache_bytes // (8 * KB))  # the same memory
        yield case.set_parameters(
            "block size", "Use 8K blocks", values, "block-size", caveat="The database must be re-created."
        )
    if not settings.async_io:
        yield case.set_parameters(
            "asynchronous I/O", "Turn on asynchronous I/O", {"disk_asynch_io": True}, "storage-must-keep-up"
        )
    if not settings.direct_reads:
        title = "Let scans bypass the buffer cache"
        caveat = "COMPATIBLE cannot be lowered again."
        yield case.set_parameters("direct reads", title, {"compatible": "7.1.5"}, "bypass-buffer-cache", caveat=caveat)
