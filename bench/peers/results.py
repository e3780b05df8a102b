"""The rates of a race, and the ratios that are drawn from them."""

import statistics
from dataclasses import dataclass

from peers.workloads import Problem

STENJIT = "stenjit"


@dataclass(frozen=True)
class Result:
    problem: Problem
    # By contender, its billions of cell updates a second in each round.
    rates: dict[str, list[float]]
    # By peer, the release and options that raced.
    variants: dict[str, str]

    def rate(self, contender: str) -> float:
        return statistics.median(self.rates[contender])

    def ratios(self, peer: str) -> list[float]:
        """stenjit's rate over the peer's, within each round."""
        return [ours / theirs for ours, theirs in zip(self.rates[STENJIT], self.rates[peer])]

    def ratio(self, peer: str) -> float:
        return statistics.median(self.ratios(peer))

    @property
    def best_peer(self) -> str:
        return min(self.variants, key=self.ratio)

    @property
    def grid(self) -> str:
        power = "²" if self.problem.rank == 2 else "³"
        return f"{self.problem.shape[0]}{power}, {self.problem.dtype.replace('float', 'f')}"


def mean_ratio(results: list[Result], peer: str | None = None) -> float:
    """The geometric mean of the ratios to one peer, or else to each workload's best."""
    return statistics.geometric_mean(result.ratio(peer or result.best_peer) for result in results)
