"""Works out an attempt from its events. It is pure: no network, no clock and no file.

A meter counts what each request used, conversations say who said what, and rules say how the
attempt ended. The gateway asks the same referee live that the audit plays the evidence through.
"""
