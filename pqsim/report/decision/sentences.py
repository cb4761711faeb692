"""A decision in words: the choice, what qualifies it, and why each other rival lost."""

import math
from collections.abc import Iterator

from pqsim.oracle.parameter_values import Settings
from pqsim.oracle.release import Release
from pqsim.report.capacity.size import TODAYS_TARGETS, reason
from pqsim.report.common.money import conversion_note, money, term
from pqsim.report.common.target_words import missed_by, named, simulated
from pqsim.report.common.words import TimeUnit, counted, digits, limit, listed, percent, short_key
from pqsim.spec.bundled import vendor_machines
from pqsim.spec.display import format_size
from pqsim.spec.work_totals import Totals
from pqsim.studies.calibration.ranges import estimate_range
from pqsim.studies.capacity.trials import lack_of_room
from pqsim.studies.decision.choice import Decision, Rival
from pqsim.studies.grid.points import RIVAL
from pqsim.studies.measures import DONE, TOO_CLOSE
from pqsim.studies.pricing import has_machine_price, lacks_volume_price
from pqsim.studies.ranking import Objective

_OWN_TARGETS = "If some jobs may be slower than today, give those that matter a `deadline` or a `target`."


def answer(decision: Decision) -> list[str]:
    sentences = [
        *headline(decision),
        _OWN_TARGETS if decision.targets_are_todays and not any(r.meets_targets for r in decision.others) else "",
        _closeness(decision),
        _lifetime(decision),
        _measurement(decision),
        *_missing_prices(decision),
    ]
    return list(filter(None, sentences))


def headline(decision: Decision) -> list[str]:
    """The choice with its cost and margin, and how staying put compares."""
    move = decision.best_move
    current = decision.current
    goal = _goal(decision)
    if current and decision.recommended is current:
        meeting = "" if decision.targets_are_todays else " meets the targets and"
        staying = f"Staying put{meeting} is cheapest: {_cost(current)}."
        if move is None:
            return [staying, *_no_move(decision)]
        return [staying, f"If you move, the cheapest that {goal} is {_offer(decision, move)}.", _margin(move)]
    if move is None:
        return [*_no_move(decision), _staying(decision)]
    opening = f"The cheapest {'machine ' if current else ''}that {goal} is {_offer(decision, move)}."
    return [opening, _margin(move), *filter(None, [_staying(decision)])]


def full_name(rival: Rival) -> str:
    """With the settings that were chosen for it."""
    settings = {key: value for key, value in rival.option.settings.items() if key != RIVAL}
    if RIVAL not in rival.option.settings or not settings:
        return rival.name
    return f"{rival.name} ({', '.join(f'{short_key(key, settings)}: {value}' for key, value in settings.items())})"


def standing(decision: Decision, rival: Rival) -> str:
    """Why it won or lost. A clause without a subject."""
    if rival.obstacle:
        return _obstacle(rival)
    if rival.meets_targets is False:
        return _miss(rival)
    goal = _goal(decision)
    if rival is decision.current and (decision.targets_are_todays or decision.must_move):
        return "sets the targets" if decision.targets_are_todays else goal
    if rival is decision.recommended:
        return f"is the cheapest that {goal}"
    if rival is decision.choice:
        return f"is the cheapest move that {goal}"
    opening = f"{goal}, but" if rival.meets_targets else "was not simulated, as it"
    choice = decision.choice
    if rival.cost is None:
        is_dearer = choice and rival.option.cost > choice.option.cost
        return f"{opening} {'costs more even before its own price' if is_dearer else 'has no price'}"
    if choice is None:
        return goal if rival.meets_targets else "was not simulated"
    extra = rival.cost - choice.option.cost
    return f"{opening} costs {f'{money(extra)} more' if extra else 'no less'}"


def _miss(rival: Rival) -> str:
    option = rival.option
    target = option.worst.tightest if option.trial else None
    if target is None or option.worst.status != DONE or option.bad_days or not target.sound:
        return reason(option)
    if target.is_close:
        return f"may miss {named(target)}: {TOO_CLOSE}"
    return f"misses {missed_by(target)}"


def _goal(decision: Decision) -> str:
    return "is no slower than today" if decision.targets_are_todays else "meets the targets"


def _cost(rival: Rival) -> str:
    return f"{money(rival.option.cost)}{term(rival.scenario)}"


def _offer(decision: Decision, move: Rival) -> str:
    offer = f"{full_name(move)}, at {_cost(move)}"
    current = decision.current
    if current is None or current.cost is None:
        return offer
    extra = move.option.cost - current.cost
    return f"{offer}, {money(abs(extra))} {'more' if extra > 0 else 'less'} than staying put" if extra else offer


def _margin(rival: Rival) -> str:
    trial = rival.option.worst
    target = trial.tightest
    assert target
    assert trial.result
    spare = f"It has {percent(target.margin)} to spare on its tightest target, {named(target)}"
    sentence = f"{spare} ({simulated(target)}), and is limited by {limit(trial.result)}."
    objective = Objective(target=(target.job, target.measure))
    real = estimate_range(trial.scenario, trial.result, objective=objective) if target.unit == "s" else None
    if real is None:
        return sentence
    unit = TimeUnit.fitting(real.time_s)
    low, high = (digits(time_s / unit.seconds, 2) for time_s in (real.low_s, real.high_s))
    return f"{sentence} On a real machine, expect {low} to {high} {unit.name} (90% range)."


def _staying(decision: Decision) -> str:
    current = decision.current
    if current is None or current.meets_targets:
        return ""
    return f"Staying put {_miss(current)}."


def _no_move(decision: Decision) -> list[str]:
    others = decision.others
    if not decision.has_targets and any(rival.option.trial for rival in others):
        return ["No machine is recommended, as there is no target, and no machine of today's to take one from."]
    if meeting := [rival for rival in others if rival.meets_targets]:
        best = min(meeting, key=lambda rival: (rival.option.cost, -rival.option.margin))
        found = f"{full_name(best)} {_goal(decision)}, with {percent(best.option.margin)} to spare"
        also = f" {listed(rival.name for rival in meeting if rival is not best)} would also do."
        return [f"{found}.{also if len(meeting) > 1 else ''} Without a price, no move can be recommended."]
    tried = [rival for rival in others if rival.option.trial]
    closest = max(tried, key=lambda rival: rival.option.margin, default=others[-1])
    if len(others) == 1:
        return [f"{full_name(closest)} {standing(decision, closest)}."]
    none = f"None of the {counted(len(others), 'machine')} {_goal(decision)}."
    found = f"{'The closest found is' if tried else 'One is'} {full_name(closest)}: it {standing(decision, closest)}."
    return [none, found, _more_servers(closest)]


def _more_servers(rival: Rival) -> str:
    """A hint, if the slowest parallel statement leaves cores idle: a move does not raise a DOP that was given."""
    result = rival.option.trial.result if rival.option.trial else None
    parallel = [each for each in result.executions if each.dop > 1] if result else []
    slowest = max(parallel, key=lambda each: each.elapsed_s, default=None)
    hardware = rival.scenario.hardware
    if slowest is None or slowest.dop >= hardware.nodes * hardware.cpu.cores:
        return ""
    dops = f"{slowest.dop},{2 * slowest.dop}"
    return f"A larger machine may need more servers: try --vary statements.{slowest.statement}.dop={dops}."


def _obstacle(rival: Rival) -> str:
    scenario = rival.scenario
    if rival.obstacle == "memory":
        sga = format_size(Settings(scenario, Release(scenario)).sga_bytes)
        return f"cannot hold the SGA of {sga} in {format_size(scenario.hardware.memory_bytes)} of memory"
    if rival.obstacle == "licence":
        return "is larger than Standard Edition allows"
    return f"runs out of space: {lack_of_room(scenario)}"


def _closeness(decision: Decision) -> str:
    choice = decision.choice
    if choice is None or not choice.option.is_in_doubt:
        return ""
    sure = [rival for rival in decision.others if rival.meets_targets and rival.cost is not None]
    safe = next((rival for rival in sure if not rival.option.is_in_doubt), None)
    instead = f" The cheapest found that holds beyond doubt is {full_name(safe)}, at {_cost(safe)}." if safe else ""
    return f"That is {TOO_CLOSE}.{instead}"


def _lifetime(decision: Decision) -> str:
    lifetime = decision.lifetime
    if lifetime is None or decision.choice is None:
        return ""
    rates = [text.rpartition("=") for text in lifetime.growth]
    by_rate: dict[str, list[str]] = {}
    for what, _, rate in rates:
        by_rate.setdefault(rate, []).append(what or "data")
    growing = listed(f"{listed(subjects)} growing {rate}" for rate, subjects in by_rate.items())
    if lifetime.first_miss_month is None:
        return f"With {growing}, {decision.choice.name} lasts beyond month {lifetime.horizon_months}."
    return f"With {growing}, {decision.choice.name} first misses in month {lifetime.first_miss_month}."


def _measurement(decision: Decision) -> str:
    doubt = decision.doubt
    if doubt is None:
        return ""
    at_end = f"at the {'slow' if doubt.was_met else 'quick'} end of its range, {doubt.rival}"
    if not doubt.changes_verdict:
        kept = f"{at_end} still has {percent(1 - doubt.used)} to spare"
        return f"No one measurement is likely to change the choice. With {doubt.guess.noun} {kept}."
    if doubt.was_met:
        effect = f"would miss by {percent(doubt.used - 1)}" if math.isfinite(doubt.used) else "would not keep up"
    else:
        effect = "would do, for less"
    consequence = f"With {doubt.guess.noun} {at_end} {effect}."
    return f"One measurement could change the choice: {doubt.guess.measurement}. {consequence}"


def _missing_prices(decision: Decision) -> list[str]:
    """Asks for those that could change the choice."""
    choice = decision.choice
    sentences = []
    for rival in decision.others:
        if choice and not rival.is_priced and rival.meets_targets and rival.option.cost < choice.option.cost:
            room = money(choice.option.cost - rival.option.cost)
            sentences.append(f"{rival.name} has no price, and would be cheaper at under {room}{term(rival.scenario)}.")
    if choice and lacks_volume_price(choice.scenario):
        dearer = [
            r.cost - choice.option.cost for r in decision.others if r.cost and r.meets_targets and r is not choice
        ]
        lead = f" It leads the next by {money(min(dearer))}." if dearer else ""
        sentences.append(f"The cost of {choice.name} leaves out its volumes: give prices.volumes.gib.{lead}")
    if choice and not choice.scenario.prices.licences:
        example = "prices.licences.ee={price: 47500, support: 22%}"
        sentences.append(f"No licence is priced, and licences often decide. For list prices, add --set '{example}'.")
    return sentences


def _limits_of_an_import(decision: Decision) -> Iterator[str]:
    scenario = decision.others[0].scenario
    offloading = [r.name for r in decision.others if any(g.offload for g in r.scenario.hardware.storage.values())]
    if offloading and any(isinstance(each.plan[0].operation, Totals) for each in scenario.statements.values()):
        gain = f"gains nothing here from the smart scan of {listed(offloading)}"
        yield f"A statement known only by its totals {gain}. Import its SQL Monitor report to model that."
    guessed = [
        name
        for name, record in scenario.imports.tables.items()
        if record.basis == "guess" and (table := scenario.database.tables.get(name))
        if table.size_bytes == record.size_bytes
    ]
    if guessed and any(rival.scenario.prices.volumes for rival in decision.others):
        yield f"Volumes are billed by the size of the data, which is a guess: set the size of {listed(guessed)}."


def caveats(decision: Decision) -> list[str]:
    """What the figures rest on."""
    subject = decision.choice or decision.others[0]
    converted = conversion_note(subject.scenario)
    found = [converted and f"On {subject.name}, {converted[0].lower()}{converted[1:]}", *_limits_of_an_import(decision)]
    if decision.targets_are_todays:
        found.insert(0, TODAYS_TARGETS)
    unpriced = [rival.name for rival in decision.others if not rival.is_priced]
    if vendors := [name for name in unpriced if name in vendor_machines()]:
        how = f"a file with `extends: {vendors[0]}` and `prices: {{machine: AMOUNT}}`"
        found.append(f"No source gives a price for {listed(vendors)}. For your quote, name {how}.")
    if own := [name for name in unpriced if name not in vendor_machines()]:
        found.append(f"No price is given for {listed(own)}: add `prices: {{machine: AMOUNT}}` to the file.")
    elif decision.choice and not any(has_machine_price(rival.scenario) for rival in decision.others):
        found.append("No machine has a price, so only their licences are compared.")
    if lacking := [rival.name for rival in decision.others if rival.is_priced and lacks_volume_price(rival.scenario)]:
        found.append(f"Volumes have no price on {listed(lacking)}, and are left out of the cost.")
    if (current := decision.current) and current.cost is not None and not has_machine_price(current.scenario):
        found.append("Staying put counts no upkeep of today's machine: give prices.monthly.machine.")
    if any(rival.name in vendor_machines() for rival in decision.others):
        found.append("Bundled prices are in US dollars, on demand, and dated: `pqsim init NAME` shows each source.")
    if clusters := [rival.name for rival in decision.others if rival.scenario.hardware.nodes > 1]:
        found.append(f"A cluster needs RAC too, which counts only if it is among the licences: {listed(clusters)}.")
    return list(filter(None, found))
