"""Five minutes from a scatter plot to T²."""

from covariance_explorer.lessons.tour import forms, guide
from covariance_explorer.shell import page

page.lesson("How far is far?", [guide.TAB], forms={guide.TAB: forms.last_step})
