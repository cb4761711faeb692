"""The share of a table queue's rows that each consumer gets.

Random variation is replaced by its expected order statistics, so shares are the same on every run and change
smoothly with DOP.
"""

import math
from statistics import NormalDist

import numpy as np

from pqsim.oracle.program import PerServer
from pqsim.spec.plan import Skew

_MANY_KEYS = 1_000_000
_POPULAR_KEYS = 10_000  # a Zipf law's keys beyond these spread evenly


def bloom_filter_share(selectivity: float) -> float:
    """The share of the probe rows that a Bloom filter passes: those that match, and its false positives.

    Two hash functions and eight bits a key are a guess.
    """
    false_positives = (1 - math.exp(-2 / 8)) ** 2
    return selectivity + (1 - selectivity) * false_positives


def even_shares(servers: int) -> PerServer:
    return np.full(servers, 1 / servers)


def hash_shares(servers: int, skew: Skew) -> PerServer:
    """Each key goes to one server, by chance."""
    if skew.distinct_keys is None or skew.zipf:
        return _with_popular_keys(even_shares(servers), skew)
    return _with_popular_keys(_poisson_quantiles(servers, skew.distinct_keys / servers), skew)


def range_shares(servers: int, skew: Skew, sample_rows: int | None) -> PerServer:
    """Each server gets the keys between two quantiles of a sample, and no key is split."""
    weights = np.ones(servers)
    if skew.distinct_keys is not None and not skew.zipf:
        weights = weights * (skew.distinct_keys // servers) + (np.arange(servers) < skew.distinct_keys % servers)
    if sample_rows is not None:
        # The share between quantiles of a sample follows a gamma law; this is Wilson and Hilferty's form of it.
        spread = min(1, servers / sample_rows) / 9
        weights = weights * np.maximum(0, 1 - spread + math.sqrt(spread) * _normal_quantiles(servers)) ** 3
    return _with_popular_keys(weights, skew)


def _with_popular_keys(weights: PerServer, skew: Skew) -> PerServer:
    shares = weights / weights.sum()
    if skew.zipf:
        keys = skew.distinct_keys or _MANY_KEYS
        ranks = np.arange(min(keys, _POPULAR_KEYS))
        popular = (ranks + 1.0) ** -skew.zipf
        edges = np.geomspace(len(ranks) + 0.5, keys + 0.5, 200)
        rest = float(np.sum(np.diff(edges) * np.sqrt(edges[1:] * edges[:-1]) ** -skew.zipf))
        dealt = np.bincount(ranks % len(shares), popular, len(shares))
        shares = (dealt + rest * shares) / (popular.sum() + rest)
    shares = shares * (1 - skew.hot_key_share)
    shares[0] += skew.hot_key_share
    return np.asarray(shares)


def _normal_quantiles(servers: int) -> PerServer:
    """Largest first."""
    return np.array([-NormalDist().inv_cdf((server + 0.5) / servers) for server in range(servers)])


def _poisson_quantiles(servers: int, mean: float) -> PerServer:
    """Largest first."""
    if mean > 30:
        return np.maximum(0, mean + math.sqrt(mean) * _normal_quantiles(servers))
    odds = math.exp(-mean) * np.cumprod([1, *(mean / np.arange(1, 120))])
    counts = np.searchsorted(np.cumsum(odds), 1 - (np.arange(servers) + 0.5) / servers).astype(float)
    counts[0] = max(1, counts[0])
    return counts
