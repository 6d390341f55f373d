"""The steps of a whitening, five ways to take them, shrinkage, and images."""

from covariance_explorer.lessons.whitening import five_methods, forms, images, shrinkage, steps
from covariance_explorer.shell import page
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.predictions import Question, compare

rotation_alone = Question(
    tab=steps.TAB,
    prompt="The cloud is about to turn onto its principal axes, which removes the correlation. It will then be…",
    options=["white", "not yet white"],
    setup={s.METHOD: "zca", steps.STEP: 1},
    reveal={steps.STEP: 2},
    judge=lambda _, turned: (
        int(abs(turned.cov.diagonal() - 1).max() > 0.02),
        f"Its variances are {turned.cov[0, 0]:.2f} and {turned.cov[1, 1]:.2f}; white means 1 and 1.",
    ),
)
another_method = Question(
    tab=steps.TAB,
    prompt="Under ZCA the ringed row ends at a squared radius equal to its T². Under PCA it will end…",
    options=["nearer the centre", "just as far", "further out"],
    setup={s.METHOD: "zca", steps.STEP: 4},
    reveal={s.METHOD: "pca"},
    judge=lambda zca, pca: (
        compare(pca.squared_radius, zca.squared_radius),
        f"Its squared radius is {pca.squared_radius:.2f}, and its T² is {pca.t2:.2f}.",
    ),
)
lower_floor = Question(
    tab=images.TAB,
    prompt="The floor ε is about to fall from 0.1 to 0.000001. Neighbouring pixels of the whitened picture will be…",
    options=["less alike", "as alike as now", "more alike"],
    setup={images.EPS: 0.1},
    reveal={images.EPS: 1e-6},
    judge=lambda before, after: (
        compare(abs(after), abs(before)),
        f"Their correlation goes from {before:.2f} to {after:z.2f}, which is why it looks like noise.",
    ),
)

page.lesson(
    "How does a tilted cloud become round?",
    [steps.TAB, five_methods.TAB, shrinkage.TAB, images.TAB],
    [rotation_alone, another_method, lower_floor],
    forms={images.TAB: forms.images},
)
