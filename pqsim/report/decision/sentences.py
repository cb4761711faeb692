"""A decision in words: the choice, what qualifies it, and why each other rival lost."""

import math

from pqsim.model.result import Target
from pqsim.oracle.parameter_values import Settings
from pqsim.oracle.release import Release
from pqsim.report.capacity.size import reason
from pqsim.report.common.money import money, term
from pqsim.report.common.target_words import missed_by, named, simulated
from pqsim.report.common.words import TimeUnit, counted, digits, listed, percent, short_key
from pqsim.report.decision.cures import cure
from pqsim.spec.display import format_size
from pqsim.studies.calibration.ranges import estimate_range
from pqsim.studies.capacity.configurations import VOLUMES
from pqsim.studies.capacity.trials import lack_of_room
from pqsim.studies.decision.choice import Decision, Rival
from pqsim.studies.decision.tuning import ABOUT_AS_QUICK, DOPS
from pqsim.studies.grid.points import RIVAL
from pqsim.studies.measures import DONE, TOO_CLOSE, by_check
from pqsim.studies.pricing import lacks_volume_price, licences_needed
from pqsim.studies.ranking import Objective

_AS_STAYING = f"at most {percent(ABOUT_AS_QUICK - 1)} slower than staying put would be by then"
_OWN_TARGETS = "If some jobs may be slower than today, give those that matter a `deadline` or a `target`."


def answer(decision: Decision) -> list[str]:
    sentences = [
        *headline(decision),
        _fallback(decision),
        _what_it_needs(decision, decision.fallback),
        _OWN_TARGETS if decision.targets_are_todays and not any(r.meets_targets for r in decision.others) else "",
        _saving(decision),
        _lifetime(decision),
        _measurement(decision),
        *_missing_prices(decision),
        *decision.rivals[0].scenario.imports.warnings,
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
            return [staying, "" if decision.targets_are_todays else _closeness(decision), *_no_move(decision)]
        moving = f"If you move, the cheapest that {goal} is {_offer(decision, move)}."
        return [staying, moving, _margin(move), _closeness(decision)]
    if move is None:
        return [*_no_move(decision), _staying(decision)]
    opening = f"The cheapest {'machine ' if current else ''}that {goal} is {_offer(decision, move)}."
    return [opening, _what_it_needs(decision, move), _margin(move), _closeness(decision), _staying(decision)]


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
    if rival is decision.fallback:
        return f"{_miss(rival)}, but is the second best"
    if rival.meets_targets is False:
        return _miss(rival)
    goal = _goal(decision)
    if rival is decision.current and (decision.targets_are_todays or decision.must_move):
        return "sets the targets" if decision.targets_are_todays else goal
    if rival is decision.saving:
        return f"{goal} once it is tuned"
    if rival is decision.recommended:
        return f"is the cheapest that {goal}"
    if rival is decision.choice:
        return f"is the cheapest move that {goal}"
    opening = f"{goal}, but" if rival.meets_targets else "was not simulated, as it"
    choice = decision.choice
    if choice is None and rival.meets_targets is None and any(other.meets_targets for other in decision.others):
        return f"{opening} is no smaller than one that will do"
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
    sentence = f"{spare} ({simulated(target)})."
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
    nearest = decision.nearest
    can_raise_dop = not decision.must_move  # sizing has tried that
    why = cure(nearest.option.worst, can_raise_dop) if nearest else ""
    if len(others) == 1:
        return [f"{full_name(others[0])} {_miss(others[0]) if nearest else standing(decision, others[0])}.", why]
    after = " after this growth" if decision.months else ""
    surely = "surely " if any(rival.option.trial and rival.option.worst.is_close for rival in others) else ""
    goal = "keeps today's times" if decision.targets_are_todays else "meets the targets"
    none = f"None of the {counted(len(others), 'machine')} {surely}{goal}{after}."
    if nearest is None:
        return [none, f"Even {full_name(others[-1])} {standing(decision, others[-1])}."]
    price = "" if nearest.cost is None else f", at {_cost(nearest)}"
    targets = nearest.option.worst.targets
    met = sum(target.met for target in targets)
    rest = f" It meets {met} of the {len(targets)} targets." if met else ""
    return [none, f"The nearest for the money is {full_name(nearest)}{price}: it {_miss(nearest)}.{rest}", why]


def _fallback(decision: Decision) -> str:
    fallback = decision.fallback
    current = decision.current
    if fallback is None or current is None:
        return ""
    target = fallback.option.worst.tightest
    assert target
    staying = by_check(current.option.worst.targets)[target.job, target.measure]
    times = f"{time_label(target)} would be {simulated(target)}, against {simulated(staying)}"
    offer = full_name(fallback) if fallback.cost is None else _offer(decision, fallback)
    return f"The second best is {offer}: the cheapest found that is {_AS_STAYING}. {times}."


def time_label(target: Target) -> str:
    if target.measure == "deadline":
        return f"Time to finish {target.job}"
    return f"{target.measure.replace('mean', 'Mean')} response of {target.job}"


def _what_it_needs(decision: Decision, rival: Rival | None) -> str:
    """The DOPs and volumes that sizing chose, which the machine's name does not say."""
    if rival is None or decision.shortlist is None:
        return ""
    needs = []
    if DOPS in rival.option.settings:
        given = decision.shortlist.machines[rival.name].statements
        raised = [
            f"{name} from {given[name].dop} to {statement.dop}"
            for name, statement in rival.scenario.statements.items()
            if name in given and statement.dop != given[name].dop
        ]
        needs.append(f"higher DOPs ({listed(raised)})")
    if VOLUMES in rival.option.settings:
        for group in rival.scenario.hardware.storage.values():
            iops = f" and {group.disk.iops:,.0f} IOPS" if group.disk.iops else ""
            needs.append(f"{group.disks} volumes of {group.disk.transfer_rate_bytes_per_s / 2**20:,.0f} MiB/s{iops}")
    return f"That is with {', and '.join(needs)}." if needs else ""


def _saving(decision: Decision) -> str:
    saving = decision.saving
    if saving is None or decision.choice is None:
        return ""
    less = money(decision.choice.option.cost - saving.option.cost)
    verb = "may" if saving.option.is_in_doubt else "would"
    found = f"Tuned, {saving.name} {verb} do for {less} less, with {percent(saving.option.margin)} to spare."
    return f"{found} {_what_it_needs(decision, saving)}"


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
            sentences.append(
                f"{rival.name} has no price, and would win if that came to under {room}{term(rival.scenario)}."
            )
    if choice and lacks_volume_price(choice.scenario):
        possible = [r.cost for r in decision.others if r.cost and r.meets_targets is not False and r is not choice]
        lead = f" It leads the next by {money(min(possible) - choice.option.cost)}." if possible else ""
        sentences.append(f"The cost of {choice.name} leaves out its volumes: give prices.volumes.gib.{lead}")
    if (choice or decision.fallback) and not any(rival.scenario.prices.licences for rival in decision.rivals):
        sentences.append(f"No licence is priced, and licences often decide. {_list_prices(decision)}")
    return sentences


def _list_prices(decision: Decision) -> str:
    """How to price the database's edition. Without `owned`, staying put would be charged for licences anew."""
    is_standard = decision.rivals[0].scenario.database.edition == "standard"
    name = "se2" if is_standard else "ee"
    price = 17_500 if is_standard else 47_500
    current = decision.current
    owned = f", owned: {licences_needed(current.scenario)}" if current else ""
    setting = f"`--set 'prices.licences.{name}={{price: {price}, support: 22%{owned}}}'`"
    return f"For list prices{', owning those that you need today' if current else ''}, add {setting}."
