"""The default mode: hierarchical decomposition. Requests measure, and flows keep time.

Every execution arrives, queues and gets its servers and memory as in an exact run. Only its phases are not run request
by request. Each is a flow that advances at a rate, and the rates come from probes: short runs of the true requests.
"""
