"""What a user would write instead of movieclf classify."""

import sys

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = pd.read_csv(sys.argv[1])
counts, known = table.drop(columns=["title", "genre"]), table["genre"].notna()
model = make_pipeline(StandardScaler(), LogisticRegression())
model.fit(counts[known], table["genre"][known])
probabilities = model.predict_proba(counts)
table["predicted"] = model.classes_[probabilities.argmax(1)]
table[[f"p_{genre}" for genre in model.classes_]] = probabilities.astype("float32")
table.to_csv(sys.stdout, index=False)
