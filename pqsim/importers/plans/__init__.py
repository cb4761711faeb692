"""Execution plans, from what Oracle prints to statements. The modules, in the order in which they work:

`table_listings`, `indented_listings`   read a listing into the lines of `printed_plan`
`tree`                  arranges the lines as a tree
`actuals`               takes the DOP and the reads from the actual figures
`segments`              sizes the tables and indexes
`rules`                 translate the lines into the `steps` of a scenario's plan
`lookups_and_spills`    assigns measured lookups and work areas to those steps
`round_trip`            compiles the statement, fits it to the run, and says what still differs

`statements` calls them in turn.
"""
