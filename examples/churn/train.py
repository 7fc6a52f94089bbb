"""Trains a pipeline on made-up customers, and writes it to churn.onnx. It needs scikit-learn, pandas and skl2onnx.

It prints what scikit-learn predicts for the customers of main.go, which main_test.go expects.
"""

import numpy as np
import pandas as pd
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

rng, rows = np.random.default_rng(0), 1000
customers = pd.DataFrame(
    {
        "plan": pd.Series(rng.choice(["free", "team", "business"], rows), dtype=object),
        "months": rng.uniform(0, 48, rows).astype(np.float32),
        "tickets": rng.poisson(2, rows).astype(np.float32),
    }
)
risk = 1.5 * (customers.plan == "free") - customers.months / 12 + customers.tickets / 2 + rng.logistic(size=rows)

columns = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore"), ["plan"]),
    (make_pipeline(SimpleImputer(), StandardScaler()), ["months", "tickets"]),
)
pipeline = make_pipeline(columns, LogisticRegression()).fit(customers, np.where(risk > 0, "leaves", "stays"))
with open("churn.onnx", "wb") as file:
    file.write(to_onnx(pipeline, customers[:1], name="churn", options={"zipmap": False}).SerializeToString())

asked = pd.DataFrame(
    [("free", 3, 4), ("business", 30, 1), ("team", np.nan, 6), ("trial", 1, 0)], columns=list(customers)
)
for plan, label, shares in zip(asked.plan, pipeline.predict(asked), pipeline.predict_proba(asked), strict=True):
    print(f"{plan:8} {label:6} {shares[0]:.3f}")
