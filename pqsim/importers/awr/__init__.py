"""AWR and Statspack reports, as text or HTML. The modules, in the order in which they work:

`report_tables`   finds a report's tables
`reading`         takes the figures from them
`interval`        holds those figures, and adds reports up
`workload_split`  divides an interval's totals among its statements
`fitted_storage`  finds storage that gives the measured waits
`cpu_queueing`    takes the wait for a CPU out of each statement's time
`to_scenario`     writes the machine and its jobs into the draft
`notes`           says what a report cannot show
"""
