"""Prints figures beside their targets."""


class Scoreboard:
    def __init__(self) -> None:
        self.missed = False

    def tell(self, name: str, figure: str, target: str, met: bool, detail: str = "") -> None:
        print(f"{name:<40}{figure:>12}  {target:<16}{'met' if met else 'MISSED':<8}{detail}", flush=True)
        self.missed = self.missed or not met

    def ratio(self, name: str, ours: float, theirs: float, unit: str, most: float) -> None:
        self.tell(name, f"{ours / theirs:.2f}", f"at most {most:.3g}", ours / theirs <= most,
                  f"{ours:.3g} / {theirs:.3g} {unit}")
