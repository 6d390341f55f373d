"""Principal components of the correlation matrix, and how many of them stand above noise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mvlib.errors import DataError
from mvlib.notes import Note
from mvlib.stats._core import Result, Rows, frozen, matrix, points, vector
from mvlib.stats._core.factor import signs_of_largest
from mvlib.stats.correlation import words
from mvlib.stats.correlation.joint import Joint, fit_joint
from mvlib.stats.correlation.noise import noise_line
from mvlib.typing import Data, Floats, Labelled, Names
from mvlib.width import check_variables

MOST_DESCRIBED = 8  # components


@dataclass(frozen=True, eq=False, repr=False)
class PrincipalComponents(Result):
    """Uncorrelated combinations of the standardised columns, in order of their variance."""

    joint: Joint
    eigenvalues: Floats
    eigenvectors: Floats

    @property
    def names(self) -> Names:
        """The columns that take part."""
        return tuple(self.joint.rows.names[j] for j in self.joint.used)

    @property
    def components(self) -> list[str]:
        return [f"PC{k + 1}" for k in range(len(self.eigenvalues))]

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.joint.rows.caveats, *self.joint.notes)

    @property
    def variance(self) -> Labelled:
        """Each component's variance. They add up to the number of columns."""
        return self._per_component(self.eigenvalues, "variance")

    @property
    def share(self) -> Labelled:
        """Each component's share of the variance."""
        return self._per_component(self.eigenvalues / len(self.eigenvectors), "share")

    @property
    def noise(self) -> Labelled:
        """The variance that each component stays below in 95% of tables with every column shuffled."""
        return self._per_component(self._noise, "noise")

    @property
    def count(self) -> int:
        """How many of the leading components stand above noise: Horn's parallel analysis."""
        return int(np.cumprod(self.eigenvalues > self._noise).sum())

    @property
    def weights(self) -> Labelled:
        """The eigenvectors: the weight of each standardised column in each component."""
        return self._per_column(self.eigenvectors)

    @property
    def loadings(self) -> Labelled:
        """The correlation of each column with each component."""
        return self._per_column(self.eigenvectors * np.sqrt(self.eigenvalues))

    @property
    def scores(self) -> Labelled:
        """Each row's value on each component. A blank cell counts as what the rest of its row predicts."""
        return self.project(self.joint.rows)

    def project(self, data: Data, count: int | None = None) -> Labelled:
        """The scores of any rows.

        Parameters:
            data: A table with the same columns.
            count: How many components to give. By default, all.
        Returns:
            A column for each component.

        >>> iris = mv.example("iris")
        >>> mv.pca(iris).project(iris.data.loc[[1]], 2).round(2).to_numpy().tolist()
        [[-2.26, 0.48]]
        """
        if count is not None and count < 1:
            raise DataError(f"`count` must be 1 or more, not {count}.")
        joint = self.joint
        rows = points(data, joint.rows.columns, joint.rows.shape[1])[0]
        weights = self.eigenvectors[:, :count]
        of_offsets = np.zeros((weights.shape[1], rows.shape[1]))
        of_offsets[:, joint.used] = weights.T / joint.std
        origin = np.zeros(rows.shape[1])
        origin[joint.used] = joint.mean
        scores = np.empty((len(of_offsets), rows.shape[0]))
        with np.errstate(invalid="ignore"):
            for place, block in rows.for_one_pass().offsets(origin):
                np.matmul(of_offsets, block, out=scores[:, place])
        with_blanks = np.flatnonzero(~np.isfinite(scores[0]))
        if len(with_blanks):
            for place, z in joint.standardised(rows.take(with_blanks)):
                scores[:, with_blanks[place]] = (z @ weights).T
        return rows.frame(scores.T, self.components[: len(scores)])

    def sentence(self) -> str:
        """How many dimensions there are, without the last full stop."""
        count, columns = self.count, len(self.eigenvectors)
        share = self.eigenvalues[:count].sum() / columns
        if count == 0:
            return f"No dimension stands above noise: the {columns} columns vary on their own"
        if count == 1:
            return f"One dimension stands above noise. It holds {share:.0%} of the variance of {columns} columns"
        return f"{count} dimensions stand above noise. They hold {share:.0%} of the variance of {columns} columns"

    def summary(self) -> str:
        """The count, and what each of those components follows."""
        named = [self.describe(k) for k in range(min(self.count, MOST_DESCRIBED))]
        return " ".join([f"{self.sentence()}.", *named])

    def describe(self, k: int) -> str:
        """The component at this position, named by the columns that follow it most."""
        return words.component(self.components[k], self.names, self.eigenvectors[:, k])

    @cached_property
    def _noise(self) -> Floats:
        return frozen(noise_line(self.joint)[: len(self.eigenvalues)])

    def _per_component(self, values: Floats, name: str) -> Labelled:
        return vector(values, self.components if self.joint.rows.labelled else None, name)

    def _per_column(self, values: Floats) -> Labelled:
        return matrix(values, self.names if self.joint.rows.labelled else None, self.components)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        table = pd.DataFrame({"variance": self.variance, "share": self.share, "noise": self.noise}, self.components)
        return " ".join([self.summary(), *self.notes]), table.head(self.count + 2).round(3)


def pca(data: Data) -> PrincipalComponents:
    """The principal components of the correlation matrix, so that units do not matter.

    Parameters:
        data: Up to 500 columns of numbers. Rows with blanks take part, by EM. Constant columns are left out.
    Returns:
        `PrincipalComponents`, each signed so that its largest weight is positive.
    References:
        Horn (1965), A rationale and test for the number of factors in factor analysis.

    >>> iris = pca(mv.example("iris"))
    >>> iris.variance.round(2).tolist(), iris.count
    ([2.92, 0.91, 0.15, 0.02], 1)
    """
    rows = Rows.of(data).detached(data)
    check_variables(rows.shape[1])
    if rows.shape[1] < 2:
        raise DataError("Principal components need two numeric columns; choose more.")
    return components_of(fit_joint(rows))


def components_of(joint: Joint) -> PrincipalComponents:
    values, vectors = np.linalg.eigh(joint.corr)
    count = min(len(values), joint.n - 1)
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    return PrincipalComponents(joint, np.maximum(values, 0), vectors * signs_of_largest(vectors))
