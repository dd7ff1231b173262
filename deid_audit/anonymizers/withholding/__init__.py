"""Keeping what an anonymizer warns of, prints or logs out of a run's output: it may quote a note.

Warning hooks, streams and logging serve a whole process. So calls that overlap share one set of
patches, and each patch asks whose thread it is running in.
"""
