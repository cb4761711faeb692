"""AWR and Statspack reports, as text or HTML.

`tables` finds a report's tables, `reading` takes its figures from them, and `record` holds those and adds reports up.
`work` divides an interval among its statements, `devices` finds storage that gives the measured waits, and `scenario`
writes both down.
"""
