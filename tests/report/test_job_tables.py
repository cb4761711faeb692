from dataclasses import replace

from pqsim.report.run.job_tables import jobs_table
from tests.model.cases import run


def test_the_runs_of_a_mix_are_all_counted_in_the_same_simulation():
    job = "{mix: {q: 1, r: 1}, repeat: 12}"
    result = run(tables__t="{size: 1M, rows: 5k}", statements__r="{plan: [{scan: t}]}", workload__w=job)
    only_q = replace(result, executions=tuple(replace(each, statement="q") for each in result.executions))

    whole, *parts = (int(row[1]) for row in jobs_table(result).rows)
    assert whole == sum(parts) == 12
    assert [row[1] for row in jobs_table(only_q).rows] == ["12", "12", "0"]
    assert "Too rare to have run in that one: w: r." in jobs_table(only_q).note
