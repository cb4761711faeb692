"""What a decision's figures rest on, and how to make each surer."""

from collections.abc import Iterator

from pqsim.report.capacity.size import TODAYS_TARGETS
from pqsim.report.common.uncertainty import conversion_note
from pqsim.report.common.words import listed
from pqsim.spec.bundled import vendor_machines
from pqsim.spec.work_totals import Totals
from pqsim.studies.decision.choice import Decision
from pqsim.studies.decision.tuning import DOPS
from pqsim.studies.pricing import has_machine_price, lacks_volume_price


def caveats(decision: Decision) -> list[str]:
    subject = decision.subject or decision.others[0]
    converted = conversion_note(subject.scenario)
    found = [
        TODAYS_TARGETS if decision.targets_are_todays else "",
        converted and f"On {subject.name}, {converted[0].lower()}{converted[1:]}",
        *_limits_of_an_import(decision),
        *_gaps_in_prices(decision),
    ]
    return list(filter(None, found))


def _limits_of_an_import(decision: Decision) -> Iterator[str]:
    assert decision.shortlist
    scenario = next(iter(decision.shortlist.machines.values()))
    if any(isinstance(each.plan[0].operation, Totals) for each in scenario.statements.values()):
        offloading = [r.name for r in decision.others if any(g.offload for g in r.scenario.hardware.storage.values())]
        if offloading:
            gain = f"gains nothing here from the smart scan of {listed(offloading)}"
            yield f"A statement known only by its totals {gain}. Import its SQL Monitor report to model that."
        if any(rival and DOPS in rival.option.settings for rival in (decision.subject, decision.saving)):
            yield "A statement known only by its totals is taken to scale evenly: test the higher DOPs before you sign."
    guessed = [
        name
        for name, record in scenario.imports.tables.items()
        if record.basis == "guess" and (table := scenario.database.tables.get(name))
        if table.size_bytes == record.size_bytes
    ]
    if guessed and any(rival.scenario.prices.volumes for rival in decision.others):
        yield f"Volumes are billed by the size of the data, which is a guess: set the size of {listed(guessed)}."


def _gaps_in_prices(decision: Decision) -> Iterator[str]:
    unpriced = [rival.name for rival in decision.others if not rival.is_priced]
    if vendors := [name for name in unpriced if name in vendor_machines()]:
        how = f"a file with `extends: {vendors[0]}` and `prices: {{machine: AMOUNT}}`"
        yield f"No source gives a price for {listed(vendors)}. For your quote, name {how}."
    if own := [rival.name for rival in decision.others if rival.cost is None and rival.name not in vendor_machines()]:
        yield f"No price is given for {listed(own)}: add `prices: {{machine: AMOUNT}}` to the file."
    elif decision.choice and not any(has_machine_price(rival.scenario) for rival in decision.others):
        yield "No machine has a price, so only their licences are compared."
    if lacking := [rival.name for rival in decision.others if rival.is_priced and lacks_volume_price(rival.scenario)]:
        yield f"Volumes have no price on {listed(lacking)}, and are left out of the cost."
    if (current := decision.current) and not has_machine_price(current.scenario):
        counted = "has no price" if current.cost is None else "counts only licences"
        yield f"Staying put {counted}: give the upkeep of today's machine as prices.monthly.machine."
    if any(rival.name in vendor_machines() for rival in decision.others):
        yield "Bundled prices are in US dollars, on demand, and dated: `pqsim init NAME` shows each source."
    if clusters := [rival.name for rival in decision.others if rival.scenario.hardware.nodes > 1]:
        yield f"A cluster needs RAC too, which counts only if it is among the licences: {listed(clusters)}."
