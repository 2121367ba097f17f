"""Times lafem and its peers on one system, in turns, and searches the peers' settings on the way."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lafem_side import Command, Lafem
from pardiso_side import PardisoSide
from petsc_settings import Setting, settings_for
from petsc_side import PetscSide
from records import Measurement, Pair, quickest
from store import Rankings
from system import System

# A trial is cut off at this multiple of the best peer's time, which is about the noise of a single run.
CUT_OFF_MARGIN = 1.2

# Every trial gets this long, so that small sizes rank the settings even where PARDISO is quicker than all of them.
LEAST_TRIAL_SECONDS = 1.0

# So many settings go on to the next size.
CARRIED_SETTINGS = 3

Run = Callable[[], Measurement]


def in_turns(turns: int, lafem: Run, peer: Run, first_of_peer: Measurement) -> Pair:
    """The best of each side's turns, of which the peer has had one. A side that fails at first gets no more."""
    pair = Pair(lafem(), first_of_peer)
    for _ in range(turns - 1):
        if not pair.peer.failure:
            pair.peer = quickest(pair.peer, peer())
        if not pair.lafem.failure:
            pair.lafem = quickest(pair.lafem, lafem())
    return pair


def subfolder(folder: Path, name: str) -> Path:
    (folder / name).mkdir()
    return folder / name


@dataclass
class Comparison:
    """Collects each trial of a peer's setting in `trials`."""

    name: str
    command: Command
    turns: int
    rankings: Rankings
    searches_anew: bool
    scratch: Path
    trials: list[Measurement]

    def beside_pardiso(self, system: System, kept: Measurement | None = None) -> Pair:
        """From the matrix alone, in the order of its file. With `kept` as the peer's result, only lafem runs."""
        folder, rows, search = subfolder(self.scratch, "direct"), system.b.size, f"{self.name}/direct"
        lafem = Lafem(self.command, system, folder)
        if kept:
            return in_turns(self.turns, lafem.solve, lambda: kept, kept)
        pardiso = PardisoSide(system, folder)
        if not self.searches_anew and (choice := self.rankings.choice(search, rows)):
            trials = [pardiso.solve(choice, self.command.limit)]
        else:
            trials = pardiso.search(self.command.limit)
        self.trials += trials
        best = quickest(*trials)
        if not best.failure:
            self.rankings.keep(search, rows, [best.setting])
        return in_turns(self.turns, lafem.solve, lambda: pardiso.solve(best.setting, self.command.limit), best)

    def beside_iterative_peer(self, system: System, to_beat: float, kept: Measurement | None = None) -> Pair | None:
        """Both sides get the side files and the banded order, which partitions the system for the peer's ranks.

        lafem gets a saddle point's mass matrix only if the peer's best setting uses it.
        """
        settings = {setting.label: setting for setting in settings_for(system)}
        if not settings:
            return None
        folder, banded = subfolder(self.scratch, "iterative"), system.banded()
        petsc, lafem = PetscSide(banded, folder), Lafem(self.command, banded, folder)
        best = kept or self._search(petsc, settings, to_beat)
        chosen = settings.get(best.label)
        lafem.add_hints(with_mass=chosen is not None and chosen.uses_mass and not best.failure)
        return in_turns(
            self.turns, lafem.solve, lambda: kept or petsc.solve(settings[best.label], self.command.limit), best
        )

    def _search(self, petsc: PetscSide, settings: dict[str, Setting], to_beat: float) -> Measurement:
        """Tries the shortlist of an earlier run if there is one, and else all settings. Returns the best trial."""
        search, rows = f"{self.name}/iterative", petsc.system.b.size
        remembered = [] if self.searches_anew else self.rankings.shortlist(search, rows)
        shortlist = [label for label in remembered if label in settings]
        trials = []
        for label in shortlist or settings:
            limit = min(self.command.limit, max(LEAST_TRIAL_SECONDS, CUT_OFF_MARGIN * to_beat))
            trials.append(petsc.solve(settings[label], limit))
            to_beat = min(to_beat, trials[-1].seconds)
        self.trials += trials
        ranked = sorted(trials, key=lambda trial: trial.seconds)
        # A shortlisted setting that loses at this size stays listed, since it may beat PARDISO at the next.
        worthy = [trial for trial in ranked if shortlist or not trial.failure] or ranked[:1]
        self.rankings.keep(search, rows, [trial.label for trial in worthy[:CARRIED_SETTINGS]])
        return ranked[0]
