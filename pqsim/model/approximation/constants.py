"""The dozen numbers that set how coarse the approximation is. `probes/probe.py` defines window, skip and round."""

from typing import Final

# Probes

FIRST_EVENTS: Final = 3072
"""The budget of a load's first probe, which takes about 10 ms and measures a plain scan to within 1%."""

WINDOWS: Final = 32
"""The most windows that are planned for a phase. A server has 13 granules or more, so a skip passes under half of one.
A scan of several datafiles may have four times as many or more, since each granule puts it beside other scans."""

ROUNDS: Final = 4
"""The rounds in a short window, and the number run to settle after a skip has moved a server to another disk.
A table queue holds three batches for each consumer and one is in hand, so back-pressure takes this many to be felt."""

CROWD: Final = 64
"""So many processes are at every point of their cycles at once, so more of them need fewer rounds. A guess."""

MOST_CHANGED: Final = 0.2
"""A skip ends once this share of the servers has run out of work or joined others on a datafile, as the rates then
change. Until then they are out by half of it on average, and only for a small part of the phase."""

# The timeline

FEW: Final = 16
"""A probe shows a steady state, which a session or a job does not reach in fewer calls. A short call has fewer bursts
of CPU than the square of this, so that a first probe holds a dozen of them."""

ALIKE: Final = 1 / 32
"""Amounts that differ by less than this share are not told apart, such as the work of two phases or the calls that have
warmed the cache. It is the default precision, roughly. A day then has dozens of loads where it might have thousands."""

NEGLIGIBLE: Final = 0.01
"""Of a device's time or of its burst credits: too little to move a figure by more than the narrowest interval."""

SAMPLE: Final = 256
"""So many stand for any number: of a statement's calls in the lists and views, of a phase's times, and of a day's
mixes when their error is judged. Their mean is out by a sixteenth of their spread."""

STEPS_PER_FLOW: Final = 12
"""What a flow costs to simulate, in bursts of CPU of an exact run. Measured."""

# Intervals

PRIOR_ERROR: Final = 0.2
"""How far mean value analysis is taken to be out on a busy machine, as a standard deviation. A guess, which the first
probes of mixes replace."""

TAIL_MARGIN: Final = 0.04
"""The least margin on an upper percentile of flows' times. A flow is slowed by the mean of what its company does, where
a real execution now and then collides with it far worse. A guess, from how far they fall short of exact runs'."""
