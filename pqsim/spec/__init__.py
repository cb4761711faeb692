"""The scenario: frozen, typed models, and how they are read from YAML.

The models      `scenario` holds `hardware` (with `processor` and `catalogue`), `database` (with `parameters`), `plan`
                (with `operation` and `work_totals`), `workload`, `failures`, `costs`, `prices`, `calibration` and
                `import_evidence`. They are built on `base` and `units`.
Reading         `loading` is the way in. It calls `input_files` and `parsing`, `merging` and `combined_imports`,
                `overrides`, and then `checks`. `bundled` finds the files that ship with pqsim.
Changing        `machines` moves a scenario to other hardware, and `cpu_conversion` its measured CPU time.
                `timetable` places its jobs on the clock.
Describing      `resolving` for `pqsim check`, `schema` for editors, `reference` for the manual, `display` for reports.
"""
