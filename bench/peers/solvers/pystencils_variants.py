"""The options that the tuning tries for pystencils and lbmpy.

A block's extent of 0 leaves that axis whole. Release 2 has neither non-temporal stores nor split
loops, so it gets fewer variants.
"""

from peers.solver import Variant
from peers.workloads import Problem


def blockings(problem: Problem) -> list[Variant]:
    if problem.rank == 2:
        return [{}]
    return [{"block": [96, rows, 0]} for rows in (16, 32)]


def release_1_variants(problem: Problem) -> list[Variant]:
    if problem.workload.is_lattice_boltzmann:
        return [
            {"streaming": "pull", "nontemporal": True, "split": True},
            {"streaming": "aa"},
            {"streaming": "esotwist", "cse": "global"},
        ]
    stores = [
        blocking | {"nontemporal": nontemporal}
        for blocking in blockings(problem)
        for nontemporal in (False, True)
    ]
    return [*stores, stores[0] | {"narrow": True}]


def release_2_variants(problem: Problem) -> list[Variant]:
    if problem.workload.is_lattice_boltzmann:
        return [{"streaming": "aa"}]
    return blockings(problem)[:1]
