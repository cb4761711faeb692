"""Chance, for writing a random scenario that keeps to what its release has."""

from random import Random

RELEASES = ["7.1", "7.2", "7.3", "11.2", "12.2", "19", "23"]


class Dice:
    def __init__(self, seed):
        self.rng = Random(seed)
        self._aside = Random(f"{seed} aside")
        self.release = self.pick(*RELEASES)
        self.old = float(self.release) < 8

    def pick(self, *choices):
        return self.rng.choice(choices)

    def chance(self, odds):
        return self.rng.random() < odds

    def some(self, since=7, until=99, odds=0.3, **options):
        """Some optional keys, each with one of its values, if the release is within bounds."""
        if not since <= float(self.release) <= until:
            return {}
        return {key: self.pick(*values) for key, values in options.items() if self.chance(odds)}

    def rare(self, since=7, until=99, **options):
        """The same for extremes, and for keys that would stop most statements if they were common."""
        return self.some(since, until, 0.06, **options)

    def aside(self, **options):
        """Rare keys from a stream of their own, so that the seeds which tests name keep the rest of their scenarios."""
        return {key: self._aside.choice(values) for key, values in options.items() if self._aside.random() < 0.04}
