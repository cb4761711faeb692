"""How fast each load advances in any mix, from the few mixes that were probed."""
