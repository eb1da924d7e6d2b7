"""Train a filter on two folders and audit it: python train_and_audit.py PRIVATE PUBLIC"""

import sys
from pathlib import Path

from unsee import audit, training

private, public = sys.argv[1:]
pictures = training.PictureSet.from_folders(private=private, public=public)

# This raises MissedGoalError if the filter learns nothing. It never learns from the test split.
trained = training.train_region(pictures, hide_presence=True)
trained.save("secret.unsee")

# Fresh attackers learn from the filter's outputs, and are scored on the test split.
report = audit.run(pictures, trained, max_accuracy=0.6)
Path("report.html").write_text(report.to_html(), encoding="utf-8")
print(report)
sys.exit(0 if report.passed else 1)
