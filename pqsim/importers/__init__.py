"""From what Oracle prints to a scenario. `files` is the way in; `monitor` also gives what a run measured."""
