"""Loads each task with Harbor's own models, and prints what its default lint rules find."""

import sys
from pathlib import Path
from unittest.mock import patch

from harbor.lint.models import DEFAULT_RULES
from harbor.lint.task import lint_task
from harbor.models.task.task import Task

for folder in sys.argv[1:]:
    Task(folder)
    # That part asks Docker's own program. The test checks the file against the Compose schema instead.
    with patch("harbor.lint.task.lint_compose", return_value=[]):
        for finding in lint_task(Path(folder), selected_rules=DEFAULT_RULES):
            print(f"{finding.path}: {finding.rule}: {finding.message}")
