"""The whole table at once: its blocks, its direct links, its dimensions and its groups."""

from covariance_explorer.lessons.correlations import dimensions, direct, groups, together
from covariance_explorer.shell import page
from covariance_explorer.shell import settings as s
from covariance_explorer.shell.predictions import Question

indirect_link = Question(
    tab=direct.TAB,
    prompt="People who eat more sugar eat more fat too. Among people alike in all the other columns, that link will…",
    options=["almost vanish", "stay as it is", "grow stronger"],
    setup={s.SOURCE: "health", s.X: "sugars_g", s.Y: "fat_g", direct.FADE: 0},
    reveal={direct.FADE: 1},
    judge=lambda plain, partial: (
        0 if abs(partial) < plain / 2 else 1 + (partial > plain + 0.1),
        f"It goes from {plain:.2f} to {partial:.2f}. Those who eat more of one simply eat more of everything.",
    ),
)

page.lesson(
    "How do the columns relate?",
    [together.TAB, direct.TAB, dimensions.TAB, groups.TAB],
    [indirect_link],
)
